import { FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RegistryOutline } from '../../engine/queries/registry.ts';
import { isOpList } from '../../store/navigation.ts';
import { attempt, notify } from '../../store/notices.ts';
import { openProfiles } from '../../store/profiles.ts';
import { Button } from '../ui/Button.tsx';
import { Select } from '../ui/controls.tsx';
import { pickFiles } from '../ui/pick-files.ts';

export interface ModeProps {
  outline: RegistryOutline;
}

interface SourceSelectProps {
  label: string;
  sources: RegistryOutline['sources'];
  value: string | null | undefined;
  onChange: (key: string) => void;
}

/** Chooses an op list. A key that is no longer open stands for the first, as it does in the engine. */
export function SourceSelect({ label, sources, value, onChange }: SourceSelectProps): ReactNode {
  return (
    <Select
      label={label}
      value={(sources.find(({ key }) => key === value) ?? sources[0]).key}
      options={sources.map(({ key, title }) => ({ value: key, label: title }))}
      onChange={onChange}
    />
  );
}

export function runtimesOf(outline: RegistryOutline): RegistryOutline['sources'] {
  return outline.sources.filter(({ isRuntime }) => isRuntime);
}

/** Opens an op list beside the current profile, and passes on its key. */
export function OpenListButton({ primary, onOpen }: { primary?: boolean; onOpen: (key: string) => void }): ReactNode {
  const open = async (): Promise<void> => {
    const opened = await openProfiles(await pickFiles(), { inBackground: true });
    const list = opened.find(isOpList);
    if (list) onOpen(`profile:${list.id}`);
    else if (opened.length > 0) {
      const message = "Choose a runtime's op registry. A SavedModel lists only the ops that it uses.";
      notify({ kind: 'info', title: `${opened[0].id} is not an op list`, message });
    }
  };
  return (
    <Button
      icon={FolderOpen}
      variant={primary ? 'primary' : 'plain'}
      onClick={() => attempt('Could not open it', open)}
    >
      Open an op list…
    </Button>
  );
}
