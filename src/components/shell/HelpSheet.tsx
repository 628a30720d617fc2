import { Fragment, useState, type ReactNode } from 'react';
import { listCommands } from '../../store/commands.ts';
import { Dialog } from '../ui/overlays.tsx';
import styles from './dialogs.module.css';
import { showDialog } from './panels.ts';

const MOD = /Mac|iPhone|iPad/.test(navigator.userAgent) ? '⌘' : 'Ctrl+';

export function Keys({ keys = [] }: { keys?: string[] }): ReactNode {
  return (
    <span className={styles.keys}>
      {keys.map((key) => (
        <kbd key={key}>{key.replace('Mod+', MOD)}</kbd>
      ))}
    </span>
  );
}

export default function HelpSheet(): ReactNode {
  const [sections] = useState(() => listCommands(({ keys }) => keys !== undefined));
  return (
    <Dialog title="Keyboard shortcuts" wide onClose={() => showDialog(null)}>
      <div className={styles.sheet}>
        {sections.map(([section, commands]) => (
          <section key={section}>
            <h3>{section}</h3>
            <dl>
              {commands.map(({ title, keys }) => (
                <Fragment key={title}>
                  <dt>{title}</dt>
                  <dd>
                    <Keys keys={keys} />
                  </dd>
                </Fragment>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
