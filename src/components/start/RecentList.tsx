import { X } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { formatBytes } from '../../model/units.ts';
import { attempt } from '../../store/notices.ts';
import { openProfiles } from '../../store/profiles.ts';
import { forgetAllRecent, forgetRecent, loadRecent, sizeOf, useRecent } from '../../store/recent.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { PathText } from '../ui/content.tsx';
import styles from './start.module.css';

export function RecentList(): ReactNode {
  const profiles = useRecent((recent) => recent.profiles);
  useEffect(() => void loadRecent(), []);
  return (
    profiles.length > 0 && (
      <section aria-labelledby="recent">
        <div className={styles.heading}>
          <h2 id="recent">Recent</h2>
          <span>Copies kept in this browser</span>
          <Button variant="link" onClick={() => attempt('Could not forget them', forgetAllRecent)}>
            Forget all
          </Button>
        </div>
        <ul className={styles.recent}>
          {profiles.map((profile) => (
            <li key={profile.key}>
              <button
                type="button"
                onClick={() => void openProfiles(profile.files, { id: profile.name, type: profile.chosenType })}
              >
                <PathText>{profile.name}</PathText>
                <span>{profile.type.split('.').at(-1)}</span>
                <span>{formatBytes(sizeOf(profile))}</span>
                <span>
                  {new Date(profile.openedAtMs).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })}
                </span>
              </button>
              <IconButton
                icon={X}
                label={`Forget ${profile.name}`}
                onClick={() => attempt('Could not forget it', () => forgetRecent(profile.key))}
              />
            </li>
          ))}
        </ul>
      </section>
    )
  );
}
