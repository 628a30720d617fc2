import type { LiveRow, Storage, TensorRow } from '../../analysis/memory/tables.ts';
import type { LiveKey, TensorKey } from '../../model/table-keys.ts';
import { formatBytes, formatDuration, plural } from '../../model/units.ts';
import type { Theme } from '../../render/theme.ts';
import { OpType } from '../ops/columns.tsx';
import { textColumn, type TextColumn } from '../ops/TableExport.tsx';
import { Badge, PathText } from '../ui/content.tsx';

type Row = LiveRow | TensorRow;

const STORAGE_TITLES: Record<Storage, string> = {
  new: 'New',
  shared: 'Shared',
  untraced: 'Existing',
  unknown: 'Unknown',
};

const nameOf = ({ tensor }: Row): string => tensor || '(producer not recorded)';

function tensorColumns(bytesDefinition: string): TextColumn<Row, LiveKey & TensorKey>[] {
  return [
    {
      key: 'tensor',
      title: 'Tensor',
      definition:
        'Its producer and output slot. A buffer that is no output of its producer, such as scratch space, has no slot.',
      minWidthCssPx: 230,
      text: nameOf,
      cell: (row) => <PathText>{nameOf(row)}</PathText>,
    },
    {
      key: 'bytes',
      title: 'Size',
      definition: bytesDefinition,
      widthCssPx: 80,
      numeric: true,
      text: ({ bytes }) => formatBytes(bytes),
      cell: ({ bytes }) => <span title={plural(bytes, 'byte')}>{formatBytes(bytes)}</span>,
    },
    textColumn({ key: 'dtype', title: 'Type', widthCssPx: 72, text: ({ dtype }) => dtype || '–' }),
    textColumn({ key: 'shape', title: 'Shape', widthCssPx: 156, text: ({ shape }) => shape || '–' }),
  ];
}

function opColumn(theme: Theme): TextColumn<Row, 'op'> {
  return {
    key: 'op',
    title: 'Op type',
    widthCssPx: 190,
    text: ({ op }) => op,
    cell: ({ op }) => <OpType op={op} theme={theme} />,
  };
}

const PADDING: TextColumn<Row, 'paddingBytes'> = textColumn({
  key: 'paddingBytes',
  title: 'Padding',
  definition: 'What the allocator granted beyond what was asked for.',
  widthCssPx: 84,
  numeric: true,
  text: ({ paddingBytes }) => formatBytes(paddingBytes),
});

const ALLOCATOR: TextColumn<TensorRow, 'allocator'> = {
  key: 'allocator',
  title: 'Allocator',
  widthCssPx: 110,
  text: (row) => row.allocator,
  cell: (row) => <PathText>{row.allocator}</PathText>,
};

function startColumn(definition: string): TextColumn<Row, 'startNs'> {
  return textColumn({
    key: 'startNs',
    title: 'Made',
    definition,
    widthCssPx: 76,
    numeric: true,
    text: ({ startNs }) => formatDuration(startNs),
  });
}

export function liveColumns(theme: Theme): TextColumn<LiveRow, LiveKey>[] {
  return [
    ...tensorColumns(
      'What the buffer takes from the allocator, padding included. A buffer that several tensors share is listed once.',
    ),
    startColumn("When it was allocated, on the trace's time axis."),
    textColumn({
      key: 'lifetimeNs',
      title: 'Lifetime',
      definition:
        'From its allocation to its free. "Not freed" means that it outlives the trace. GPU memory is allocated and freed as ops are enqueued, which can be long before their kernels run.',
      widthCssPx: 84,
      numeric: true,
      text: ({ lifetimeNs }) => (lifetimeNs === Infinity ? 'Not freed' : formatDuration(lifetimeNs)),
    }),
    PADDING,
    opColumn(theme),
  ];
}

export function outputColumns(theme: Theme, withAllocator: boolean): TextColumn<TensorRow, TensorKey>[] {
  const [tensor, bytes, ...rest] = tensorColumns('The bytes that the tensor asked for, without padding.');
  return [
    tensor,
    bytes,
    {
      key: 'storage',
      title: 'Buffer',
      definition:
        "New: its op allocated it. Shared: it reuses the named tensor's buffer, as a reshape or an in-place op does, and adds no memory. Existing: no traced op allocated it, as with a variable, a constant, a feed or a received tensor.",
      widthCssPx: 160,
      text: ({ storage }) => STORAGE_TITLES[storage],
      cell: ({ storage, sharedWith }) => (
        <>
          <Badge tone={storage === 'new' ? 'accent' : 'plain'}>{STORAGE_TITLES[storage]}</Badge>
          {sharedWith && <PathText>{sharedWith}</PathText>}
        </>
      ),
    },
    ...rest,
    PADDING,
    startColumn("When its producer began, on the trace's time axis."),
    opColumn(theme),
    ...(withAllocator ? [ALLOCATOR] : []),
  ];
}
