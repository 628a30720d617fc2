import { ArrowLeft, ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatCount } from '../../model/units.ts';
import { Button } from '../ui/Button.tsx';
import { PathText } from '../ui/content.tsx';
import styles from './chart.module.css';
import type { AimedArrows } from './use-arrows.ts';

const SIDES = [
  { side: 'producers', noun: 'Producer', icon: ArrowLeft, goKey: '[', nextKey: '{' },
  { side: 'consumers', noun: 'Consumer', icon: ArrowRight, goKey: ']', nextKey: '}' },
] as const;

/** Names the ends of the two bold arrows, which may be far off screen. */
export function ArrowBar({ arrows, aim, follow, aimAtNext }: AimedArrows): ReactNode {
  const sides = SIDES.filter(({ side }) => arrows[side].count > 0);
  if (sides.length === 0) return null;
  return (
    <div className={styles.arrowBar} role="group" aria-label="Producers and consumers">
      {sides.map(({ side, noun, icon, goKey, nextKey }) => {
        const { ends, count } = arrows[side];
        const { name } = ends[aim[side]];
        return (
          <span key={side}>
            {count > 1 ? (
              <Button variant="quiet" title={`Aim at the next: ${nextKey}`} onClick={() => aimAtNext(side)}>
                {noun} {aim[side] + 1} of {formatCount(count)}
                {count > ends.length && ` (nearest ${ends.length} drawn)`}
              </Button>
            ) : (
              <span>{noun}</span>
            )}
            <Button
              variant="quiet"
              icon={icon}
              aria-label={`Go to ${noun.toLowerCase()} ${name}`}
              onClick={() => follow(side)}
            >
              <PathText>{name}</PathText>
              <kbd>{goKey}</kbd>
            </Button>
          </span>
        );
      })}
    </div>
  );
}
