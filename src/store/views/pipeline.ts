import * as v from 'valibot';
import { linkedState } from '../linked-state.ts';

export const usePipeline = linkedState('pipeline', {
  /** The what-if, under the keys that `--set` takes. */
  settings: v.optional(v.record(v.string(), v.number()), {}),
});

/** `undefined` returns a setting to what the file recorded. */
export function changeSetting(key: string, value: number | undefined): void {
  const { [key]: _old, ...others } = usePipeline.getState().settings;
  usePipeline.setState({ settings: value === undefined ? others : { ...others, [key]: value } });
}
