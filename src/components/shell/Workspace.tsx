import { Tooltip } from 'radix-ui';
import { useEffect, useSyncExternalStore, type ReactNode } from 'react';
import { useFocus } from '../../store/focus.ts';
import { screenKey, useSession, type ViewName } from '../../store/session.ts';
import { markPainted, useTarget } from '../../store/use-query.ts';
import { Inspector } from '../inspector/Inspector.tsx';
import { Boundary } from '../ui/Boundary.tsx';
import { hideHoverCard } from '../ui/hover-card.ts';
import { Split } from '../ui/Split.tsx';
import { Dialogs } from './Dialogs.tsx';
import { Header } from './Header.tsx';
import { usePanels } from './panels.ts';
import styles from './shell.module.css';
import { VIEWS } from './views.ts';

const narrowScreen = matchMedia('(max-width: 760px)');

function watchScreen(onChange: () => void): () => void {
  narrowScreen.addEventListener('change', onChange);
  return () => narrowScreen.removeEventListener('change', onChange);
}

export default function Workspace(): ReactNode {
  const view = useSession((session) => session.view) ?? 'timeline';
  const key = useSession(screenKey);
  const target = useTarget();
  const docked = useFocus((focus) => focus.docked) && view === 'timeline';
  const inspectorShown = usePanels((panels) => panels.inspector);
  const narrow = useSyncExternalStore(watchScreen, () => narrowScreen.matches);
  const main = (
    <main className={styles.main} id="view" role="tabpanel" aria-label={VIEWS[view].title}>
      <Split
        key={key}
        direction="vertical"
        secondSize="55%"
        first={<ViewPane view={view} />}
        second={docked && <ViewPane view="graph" />}
      />
    </main>
  );
  const inspector = (
    <aside className={styles.inspector} aria-label="Inspector">
      <Boundary key={JSON.stringify(target)} what="The inspector">
        <Inspector />
      </Boundary>
    </aside>
  );
  return (
    <Tooltip.Provider delayDuration={250}>
      <div className={styles.workspace}>
        <Header />
        <Split
          key={String(narrow)}
          direction={narrow ? 'vertical' : 'horizontal'}
          secondSize={narrow ? '42%' : innerWidth < 1280 ? '300px' : '360px'}
          first={main}
          second={inspectorShown && inspector}
        />
      </div>
      <Dialogs />
    </Tooltip.Provider>
  );
}

function ViewPane({ view }: { view: ViewName }): ReactNode {
  const { Component, title } = VIEWS[view];
  useEffect(() => hideHoverCard, []);
  return (
    <Boundary what={`The ${title} view`} onFailure={markPainted}>
      <Component />
    </Boundary>
  );
}
