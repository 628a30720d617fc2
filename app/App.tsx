import { useEffect, useLayoutEffect, type ReactNode } from 'react';
import { FileIntake } from '../src/components/shell/FileIntake.tsx';
import { Notices } from '../src/components/shell/Notices.tsx';
import { preloadable } from '../src/components/shell/preloadable.tsx';
import { VIEWS } from '../src/components/shell/views.ts';
import { StartPage } from '../src/components/start/StartPage.tsx';
import { Boundary } from '../src/components/ui/Boundary.tsx';
import { useTheme } from '../src/components/ui/use-theme.ts';
import { useSession } from '../src/store/session.ts';
import { applyTheme } from './apply-theme.ts';

const workspace = preloadable(() => import('../src/components/shell/Workspace.tsx'));

export function App(): ReactNode {
  const isOpen = useSession((session) => session.target !== null);
  const theme = useTheme();
  useLayoutEffect(() => applyTheme(theme), [theme]);
  // Fetched once the start page is up, so that a dropped file waits for no code.
  useEffect(
    () => void Promise.allSettled([workspace.preload(), VIEWS[useSession.getState().view ?? 'timeline'].preload()]),
    [],
  );
  return (
    <>
      <FileIntake />
      <Boundary key={String(isOpen)} what="The page" onFailure={() => useSession.setState({ failed: true })}>
        {isOpen ? <workspace.Component /> : <StartPage />}
      </Boundary>
      <Notices />
    </>
  );
}
