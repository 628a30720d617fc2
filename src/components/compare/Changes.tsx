import { useState, type ReactNode } from 'react';
import type { SideName } from '../../analysis/compare/sides.ts';
import type { ChangeRow } from '../../analysis/compare/table.ts';
import type { Sides } from '../../engine/comparison.ts';
import type { CompareOutline, CompareQuery } from '../../engine/queries/compare.ts';
import { ask } from '../../store/engine.ts';
import { select, useFocus } from '../../store/focus.ts';
import { attempt } from '../../store/notices.ts';
import { useSearchCursor } from '../../store/search-cursor.ts';
import { isPainted, useSession } from '../../store/session.ts';
import { usePainted, useQuery, useTarget } from '../../store/use-query.ts';
import { useCompareView } from '../../store/views/compare.ts';
import { Spinner } from '../ui/content.tsx';
import { DataTable, FIRST_PAGE } from '../ui/DataTable.tsx';
import { Split } from '../ui/Split.tsx';
import { useTheme } from '../ui/use-theme.ts';
import { changeColumns } from './columns.tsx';
import styles from './compare.module.css';
import { PickedPane } from './PickedPane.tsx';
import { StackedTimelines } from './StackedTimelines.tsx';
import { Summary } from './Summary.tsx';
import { TableControls } from './TableControls.tsx';

export function Changes({ sides, outline }: { sides: Sides; outline: CompareOutline }): ReactNode {
  const target = useTarget();
  const theme = useTheme();
  const state = useCompareView();
  const search = useFocus((focus) => focus.search);
  const node = useFocus((focus) => focus.selection?.node);
  const [page, setPage] = useState(FIRST_PAGE);
  // The page's selection goes by the names of the profile on show.
  const isOn = (side: SideName): boolean => sides[side].some(({ profileId }) => profileId === target.profileId);
  const side = isOn('before') && !isOn('after') ? 'before' : 'after';

  // The state can come from a link or from other sides, which these may not fit.
  const groupBy = state.groupBy === 'op' && !outline.hasOpTypes ? 'node' : state.groupBy;
  const isUnfit =
    (state.filter === 'real' && outline.marginNs === null) || (state.filter === 'caused' && groupBy !== 'node');
  const inOwnOrder = outline.basis === 'pipeline';
  const order = {
    groupBy,
    search,
    filter: isUnfit ? 'all' : state.filter,
    sort: state.sort ?? { key: inOwnOrder ? 'order' : 'changeNs', descending: !inOwnOrder },
  } as const;
  const [peaksWanted, setPeaksWanted] = useState(false);
  const painted = useSession(isPainted);
  const peaks = useQuery('comparePeaks', peaksWanted && painted ? sides : undefined).data;
  const query: CompareQuery = { ...order, sides, detailed: peaks !== undefined };
  const table = useQuery('comparePage', { ...query, page }).data;
  const picked = useQuery('comparePicked', node === undefined ? undefined : { ...query, node, side }).data ?? null;
  if (table && !peaksWanted) setPeaksWanted(true);
  usePainted(table !== undefined);

  const selectRow = (row: ChangeRow | null): void =>
    select(row && { node: (side === 'before' && row.beforeName) || row.name });
  const pick = (row: ChangeRow): void =>
    attempt('Could not select it', async () =>
      selectRow(groupBy === 'node' ? row : await ask('compareLeadingNode', target, { sides, groupBy, group: row })),
    );
  useSearchCursor({
    count: search.trim() && table ? table.rowCount : null,
    position: picked && picked.index >= 0 ? picked.index : null,
    step: (direction) =>
      attempt('Could not select it', async () => {
        if (!table?.rowCount) return;
        const from = picked && picked.index >= 0 ? picked.index : Math.min(-direction, 0);
        const offset = (from + direction + table.rowCount) % table.rowCount;
        pick((await ask('comparePage', target, { ...query, page: { offset, limit: 1 } })).rows[0]);
      }),
  });
  if (!table) return <Spinner label="Comparing" />;

  const list = (
    <div className={styles.column}>
      <div className={styles.table}>
        <DataTable
          label="Changes"
          columns={changeColumns(outline, table, theme)}
          rows={table.rows}
          rowCount={table.rowCount}
          rowOffset={table.rowOffset}
          onPage={setPage}
          sort={order.sort}
          onSort={(sort) => sort.key !== 'differences' && useCompareView.setState({ sort: { ...sort, key: sort.key } })}
          isSelected={(row) => row.name === picked?.groupName}
          onPick={pick}
          revealIndex={picked?.index}
          emptyText="Nothing matches the search and the filter."
        />
      </div>
      {picked && <PickedPane row={picked.row} />}
    </div>
  );
  return (
    <>
      <Summary outline={outline} peaks={peaks} />
      <TableControls outline={outline} query={query} side={side} />
      <Split
        direction="vertical"
        secondSize="48%"
        first={list}
        second={
          state.timelines &&
          outline.shown && <StackedTimelines shown={outline.shown} query={query} picked={picked} side={side} />
        }
      />
    </>
  );
}
