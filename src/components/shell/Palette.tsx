import { Command } from 'cmdk';
import { useState, type ReactNode } from 'react';
import { searchMatcher } from '../../model/search.ts';
import { listCommands } from '../../store/commands.ts';
import { select } from '../../store/focus.ts';
import { useQuery } from '../../store/use-query.ts';
import { PathText } from '../ui/content.tsx';
import { Dialog } from '../ui/overlays.tsx';
import styles from './dialogs.module.css';
import { Keys } from './HelpSheet.tsx';
import { showDialog } from './panels.ts';

export default function Palette(): ReactNode {
  const [search, setSearch] = useState('');
  const [sections] = useState(() => listCommands(({ run }) => run !== undefined));
  const matches = searchMatcher(search.trim().replace(/\s+/g, '*'));
  const nodes = useQuery('findNodes', matches ? { search } : undefined).data ?? [];
  const choose = (run: (() => void) | undefined): void => {
    showDialog(null);
    // Once the dialog has gone, so that the command can move the focus.
    setTimeout(() => run?.());
  };
  return (
    <Dialog title="Command palette" bare onClose={() => showDialog(null)}>
      <Command label="Command palette" shouldFilter={false} vimBindings={false} className={styles.palette}>
        <Command.Input value={search} onValueChange={setSearch} placeholder="Type an action or an op’s name" />
        <Command.List>
          <Command.Empty>No action or op matches.</Command.Empty>
          {sections.map(([section, commands]) => {
            const shown = commands.filter(({ title }) => matches?.(`${section} ${title}`) ?? true);
            return (
              shown.length > 0 && (
                <Command.Group key={section} heading={section}>
                  {shown.map(({ title, keys, run }) => (
                    <Command.Item key={title} value={`${section} ${title}`} onSelect={() => choose(run)}>
                      {title}
                      <Keys keys={keys} />
                    </Command.Item>
                  ))}
                </Command.Group>
              )
            );
          })}
          {nodes.length > 0 && (
            <Command.Group heading="Ops">
              {nodes.map(({ selection, op }, index) => (
                <Command.Item
                  key={selection.node}
                  value={`op ${index}`}
                  onSelect={() => choose(() => select(selection))}
                >
                  <PathText>{selection.node}</PathText>
                  <span className="muted">{op}</span>
                </Command.Item>
              ))}
            </Command.Group>
          )}
        </Command.List>
      </Command>
    </Dialog>
  );
}
