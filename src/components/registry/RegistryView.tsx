import type { ReactNode } from 'react';
import type { RegistryOutline } from '../../engine/queries/registry.ts';
import { useQuery } from '../../store/use-query.ts';
import { useRegistry } from '../../store/views/registry.ts';
import { Spinner, ViewFrame } from '../ui/content.tsx';
import { Segmented, Toolbar } from '../ui/controls.tsx';
import { Browse, BrowseControls } from './Browse.tsx';
import { Check, CheckControls } from './Check.tsx';
import { Diff, DiffControls } from './Diff.tsx';

const MODES = [
  { value: 'browse', label: 'Browse' },
  { value: 'check', label: 'Check' },
  { value: 'diff', label: 'Diff' },
] as const;
const PARTS = { browse: [BrowseControls, Browse], check: [CheckControls, Check], diff: [DiffControls, Diff] };

export default function RegistryView(): ReactNode {
  const { data: outline } = useQuery('registryOutline', null);
  const chosen = useRegistry((state) => state.mode);
  if (!outline) return <Spinner />;
  const mode = chosen ?? suitedMode(outline);
  const [Controls, Body] = PARTS[mode];
  return (
    <ViewFrame>
      <Toolbar>
        <Segmented
          label="Mode"
          hideLabel
          value={mode}
          options={MODES}
          onChange={(next) => useRegistry.setState({ mode: next })}
        />
        <Controls outline={outline} />
      </Toolbar>
      <Body outline={outline} />
    </ViewFrame>
  );
}

/** A model without timings, opened beside a runtime's ops, is there to be checked; two op lists, to be compared. */
function suitedMode({ checkable, hasGraph, hasTrace, sources }: RegistryOutline): keyof typeof PARTS {
  const opened = sources.filter(({ isRuntime, key }) => isRuntime && key !== 'built-in');
  if (hasTrace || opened.length === 0) return 'browse';
  if (checkable) return 'check';
  return !hasGraph && opened.length > 1 ? 'diff' : 'browse';
}
