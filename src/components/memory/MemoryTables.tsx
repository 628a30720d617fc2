import type { ReactNode } from 'react';
import type { LivePage, MemoryPage, TensorPage } from '../../engine/queries/memory.ts';
import type { LiveKey, TensorKey } from '../../model/table-keys.ts';
import type { Selection } from '../../model/selection.ts';
import { select, useFocus } from '../../store/focus.ts';
import { useMemoryView } from '../../store/views/memory.ts';
import { DataTable, type Page } from '../ui/DataTable.tsx';
import { useTheme } from '../ui/use-theme.ts';
import { liveColumns, outputColumns } from './columns.tsx';

/** A selection without a time stands for every run of its node. */
export function isSelected(row: { selection: Selection }, selection: Selection | null): boolean {
  return (
    row.selection.node === selection?.node && (selection.startNs ?? row.selection.startNs) === row.selection.startNs
  );
}

function usePageProps<Row>({ rows, rowCount, rowOffset }: MemoryPage<Row>): MemoryPage<Row> & {
  isSelected: (row: { selection: Selection }) => boolean;
  onPick: (row: { selection: Selection }) => void;
} {
  const selection = useFocus((focus) => focus.selection);
  return {
    rows,
    rowCount,
    rowOffset,
    isSelected: (row) => isSelected(row, selection),
    onPick: (row) => select(row.selection.node === '' ? null : row.selection),
  };
}

export function LiveTable({ page, onPage }: { page: LivePage; onPage: (page: Page) => void }): ReactNode {
  return (
    <DataTable<LivePage['rows'][number], LiveKey>
      {...usePageProps(page)}
      label="Live tensors"
      columns={liveColumns(useTheme())}
      onPage={onPage}
      sort={useMemoryView((state) => state.liveSort)}
      onSort={(liveSort) => useMemoryView.setState({ liveSort })}
      emptyText={
        page.liveCount > 0
          ? 'Nothing that is live matches the search and scope.'
          : 'No buffer of this step is known to be live at this instant.'
      }
    />
  );
}

export function TensorTable({
  page,
  withAllocator,
  onPage,
}: {
  page: TensorPage;
  withAllocator: boolean;
  onPage: (page: Page) => void;
}): ReactNode {
  return (
    <DataTable<TensorPage['rows'][number], TensorKey>
      {...usePageProps(page)}
      label="Output tensors"
      columns={outputColumns(useTheme(), withAllocator)}
      onPage={onPage}
      sort={useMemoryView((state) => state.tensorSort)}
      onSort={(tensorSort) => useMemoryView.setState({ tensorSort })}
      emptyText="No output tensor matches the search and range."
    />
  );
}
