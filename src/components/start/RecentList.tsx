import { X } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { formatBytes } from '../../model/units.ts';
import { followLink } from '../../store/link/follow.ts';
import { attempt } from '../../store/notices.ts';
import {
  forgetAllRecent,
  forgetRecent,
  loadRecent,
  sizeOf,
  useRecent,
  type RecentProfile,
} from '../../store/recent.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { PathText } from '../ui/content.tsx';
import styles from './start.module.css';

/** As a link, so that a second click takes the place of the first. */
function openRecent({ name: id, chosenType: type, files }: RecentProfile): void {
  const groups = [{ id, type, files: files.map(({ name, hash }) => ({ name, hash })) }];
  void followLink({ link: { groups, snapshot: {} }, problems: [], given: files });
}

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
              <button type="button" onClick={() => openRecent(profile)}>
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
