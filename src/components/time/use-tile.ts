import { useEffect, useMemo, useRef, useState } from 'react';
import type { Target } from '../../engine/context.ts';
import type { QueryName, QueryParams, QueryResult } from '../../engine/queries/index.ts';
import { ask } from '../../store/engine.ts';

export interface TileSource<Name extends QueryName> {
  /** The last answer, with the question that it answers. */
  latest(): { params: QueryParams<Name>; data: QueryResult<Name> } | null;
  /** Does nothing while a question is in flight: `onAnswer` is the time to look again at what is needed. */
  request(params: QueryParams<Name>): void;
}

/** Like `useQuery`, but asked from a paint or a pointer event, and answered without a React render. */
export function useTile<Name extends QueryName>(name: Name, target: Target, onAnswer: () => void): TileSource<Name> {
  const [failure, setFailure] = useState<{ error: unknown }>();
  const listener = useRef<() => void>(null);
  useEffect(() => {
    listener.current = onAnswer;
    return () => void (listener.current = null);
  });
  const { profileId, step } = target;
  const source = useMemo(
    () =>
      tileSource(
        name,
        { profileId, step },
        () => listener.current?.(),
        (error) => setFailure({ error }),
      ),
    [name, profileId, step],
  );
  if (failure) throw failure.error;
  return source;
}

function tileSource<Name extends QueryName>(
  name: Name,
  target: Target,
  onAnswer: () => void,
  onFailure: (error: unknown) => void,
): TileSource<Name> {
  let latest: ReturnType<TileSource<Name>['latest']> = null;
  let inFlight = false;
  return {
    latest: () => latest,
    request(params) {
      if (inFlight) return;
      inFlight = true;
      ask(name, target, params).then((data) => {
        latest = { params, data };
        inFlight = false;
        onAnswer();
      }, onFailure);
    },
  };
}
