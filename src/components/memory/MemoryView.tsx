import { Mountain } from 'lucide-react';
import { useRef, useState, type ReactNode } from 'react';
import type { AllocatorInfo, MemoryOutline } from '../../engine/queries/memory.ts';
import { formatBytes, formatDuration } from '../../model/units.ts';
import { memoryColours } from '../../render/memory.ts';
import { ask } from '../../store/engine.ts';
import { useFocus } from '../../store/focus.ts';
import { useSearchCursor } from '../../store/search-cursor.ts';
import { usePainted, useQuery, useTarget } from '../../store/use-query.ts';
import { useMemoryView } from '../../store/views/memory.ts';
import { Icicle, passLegend } from '../icicle/Icicle.tsx';
import { ScopePath } from '../icicle/ScopePath.tsx';
import shared from '../ops/ops.module.css';
import { RangeChip } from '../ops/RangeChip.tsx';
import { PICTURED_ROWS, picturedColumns, TableExport, type TablePicture } from '../ops/TableExport.tsx';
import { Button } from '../ui/Button.tsx';
import { Badge, Spinner, ViewFrame } from '../ui/content.tsx';
import { Segmented, Select, Spacer, Toolbar } from '../ui/controls.tsx';
import { FIRST_PAGE } from '../ui/DataTable.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { Figures } from '../ui/Facts.tsx';
import { Legend, LegendBar } from '../ui/Legend.tsx';
import { Term } from '../ui/overlays.tsx';
import { Split } from '../ui/Split.tsx';
import { useTheme } from '../ui/use-theme.ts';
import { liveColumns, outputColumns } from './columns.tsx';
import { levelFigures, liveSum, SOURCES, tensorSum } from './figures.ts';
import styles from './memory.module.css';
import { chooseAllocator, MemoryChart } from './MemoryChart.tsx';
import { isSelected, LiveTable, TensorTable } from './MemoryTables.tsx';

const zoomTo = (scope: string): void => useMemoryView.setState({ scope });

export default function MemoryView(): ReactNode {
  const outline = useQuery('memoryOutline', null).data;
  if (outline === undefined) return <Spinner label="Reading the allocations" />;
  if (outline && outline.allocators.length > 0) return <Memory outline={outline} />;
  return (
    <EmptyState title="No memory records in this file" capture={['runMetadata', 'profiler', 'pytorch']}>
      {outline
        ? 'This trace has times, but no allocations or tensor sizes.'
        : 'The Memory view replays the allocations of a trace.'}{' '}
      Record them like this:
    </EmptyState>
  );
}

function Memory({ outline }: { outline: MemoryOutline }): ReactNode {
  const target = useTarget();
  const theme = useTheme();
  const frame = useRef<HTMLDivElement>(null);
  const state = useMemoryView();
  const search = useFocus((focus) => focus.search);
  const range = useFocus((focus) => focus.range);
  const selection = useFocus((focus) => focus.selection);
  const [livePage, setLivePage] = useState(FIRST_PAGE);
  const [tensorPage, setTensorPage] = useState(FIRST_PAGE);

  // The state can come from a link or another step, which this trace may not fit.
  const allocator = outline.allocators.find(({ key }) => key === state.allocator) ?? outline.allocators[0];
  const { startNs, endNs } = outline.window ?? { startNs: -Infinity, endNs: Infinity };
  const instantNs =
    state.timeNs !== null && state.timeNs >= startNs && state.timeNs <= endNs ? state.timeNs : allocator.peak.timeNs;
  const hasSeveral = outline.allocators.length > 1;
  const showsLive = state.table === 'live';
  const liveQuery = { allocator: allocator.key, timeNs: instantNs, search, scope: state.scope };
  const sortedLive = { ...liveQuery, sort: state.liveSort };
  const sortedTensors = { search, range, sort: state.tensorSort };
  const live = useQuery('memoryLive', { ...sortedLive, page: livePage }).data;
  const cells = useQuery('memoryIcicle', showsLive ? liveQuery : undefined).data;
  const tensors = useQuery('memoryTensors', showsLive ? undefined : { ...sortedTensors, page: tensorPage }).data;
  const listed = showsLive ? live : tensors;
  usePainted(listed !== undefined);
  useSearchCursor({ count: search.trim() && listed ? listed.rowCount : null, position: null });
  if (!live) return <Spinner />;

  const selected = live.rows.find((row) => isSelected(row, selection));
  const figures = levelFigures(allocator, live.level);
  const colours = memoryColours(theme);
  const legend = [
    { label: live.level.earlierBytes > 0 ? 'Newly allocated' : 'Held', colour: colours.step },
    ...(live.level.earlierBytes > 0 ? [{ label: 'Held from before', colour: colours.earlier }] : []),
    { label: 'Peak', colour: theme.critical },
    { label: selected ? 'Picked instant and lifetime' : 'Picked instant', colour: theme.accent },
    ...(allocator.readingAbovePeakBytes ? [{ label: 'Allocator readings', colour: colours.reading }] : []),
    ...(showsLive && cells?.[0]?.gradientValue ? passLegend(theme) : []),
  ];
  const picture = async (): Promise<TablePicture> => {
    const caption = figures.map(({ label, value }) => `${label}: ${value}`).join('  ·  ');
    if (showsLive) {
      const top = await ask('memoryLive', target, { ...sortedLive, page: PICTURED_ROWS });
      return { caption, legend, rowCount: top.rowCount, columns: picturedColumns(liveColumns(theme), top.rows) };
    }
    const top = await ask('memoryTensors', target, { ...sortedTensors, page: PICTURED_ROWS });
    return {
      caption,
      legend,
      rowCount: top.rowCount,
      columns: picturedColumns(outputColumns(theme, hasSeveral), top.rows),
    };
  };
  const csv = (): Promise<Blob> =>
    showsLive ? ask('memoryLiveCsv', target, sortedLive) : ask('memoryTensorsCsv', target, sortedTensors);
  const lifetime = selected ? { startNs: selected.startNs, endNs: selected.startNs + selected.lifetimeNs } : null;
  const atPeak = instantNs === allocator.peak.timeNs;
  const tableChoices = [
    { value: 'live', label: `Live at ${atPeak ? 'the peak' : formatDuration(instantNs)}` },
    { value: 'tensors', label: 'All output tensors', disabled: outline.tensorCount === 0 },
  ] as const;

  const table = (
    <>
      <header className={styles.tableHeader}>
        <Segmented
          label="Table"
          hideLabel
          value={state.table}
          options={tableChoices}
          onChange={(next) => useMemoryView.setState({ table: next })}
        />
        {!showsLive && <RangeChip />}
        <span className="muted">{showsLive ? liveSum(live) : tensors && tensorSum(tensors)}</span>
      </header>
      {showsLive ? (
        <LiveTable page={live} onPage={setLivePage} />
      ) : (
        tensors && <TensorTable page={tensors} withAllocator={hasSeveral} onPage={setTensorPage} />
      )}
    </>
  );
  const icicle = showsLive && (
    <section className={shared.chart} aria-label="Live memory by scope">
      <header className={shared.chartHeader}>
        <h3>Live memory by scope</h3>
        <ScopePath scope={state.scope} onZoom={zoomTo} />
      </header>
      {cells && (
        <Icicle
          cells={cells}
          measure="Live"
          rootName="All listed"
          emptyText="Nothing is listed."
          format={formatBytes}
          onZoom={zoomTo}
        />
      )}
    </section>
  );
  return (
    <ViewFrame>
      <Toolbar>
        <AllocatorControls allocators={outline.allocators} allocator={allocator} atPeak={atPeak} />
        <Spacer />
        <TableExport view="Memory" frame={frame} csv={csv} picture={picture} />
      </Toolbar>
      <div className={shared.figures}>
        <Figures facts={figures} />
      </div>
      <div ref={frame} className={styles.panes}>
        <Split
          direction="vertical"
          secondSize={hasSeveral ? '64%' : '73%'}
          first={<MemoryChart outline={outline} allocator={allocator} instantNs={instantNs} lifetime={lifetime} />}
          second={<Split direction="vertical" secondSize="36%" first={table} second={icicle} />}
        />
      </div>
      <LegendBar>
        <Legend items={legend} />
      </LegendBar>
    </ViewFrame>
  );
}

function AllocatorControls({
  allocators,
  allocator,
  atPeak,
}: {
  allocators: AllocatorInfo[];
  allocator: AllocatorInfo;
  atPeak: boolean;
}): ReactNode {
  const { title, definition } = SOURCES[allocator.source];
  const options = allocators.map(({ key, peak }) => ({
    value: key,
    label: `${key} (${formatBytes(peak.totalBytes)})`,
  }));
  return (
    <>
      <Select label="Allocator" value={allocator.key} options={options} onChange={chooseAllocator} />
      <Badge tone={allocator.source === 'exact' ? 'plain' : 'warning'}>
        <Term definition={definition}>{title}</Term>
      </Badge>
      {atPeak ? (
        <span className={styles.hint}>Click the curve to see another instant.</span>
      ) : (
        <Button icon={Mountain} onClick={() => useMemoryView.setState({ timeNs: null })}>
          Go to the peak
        </Button>
      )}
    </>
  );
}
