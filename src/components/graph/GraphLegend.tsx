import type { ReactNode } from 'react';
import { formatFigure, shortName } from '../../engine/graph/figures.ts';
import { LinkKind } from '../../layout/graph/links.ts';
import { LINK_DASHES } from '../../render/graph/draw-links.ts';
import { MARKS } from '../../render/graph/draw.ts';
import { categoryColour, rampColour, type Scene } from '../../render/graph/scene.ts';
import { Legend, LegendBar, RampLegend } from '../ui/Legend.tsx';
import { Term } from '../ui/overlays.tsx';
import styles from './graph.module.css';

const LINK_TITLES = new Map<number, string>([
  [LinkKind.Data, 'Data'],
  [LinkKind.Control, 'Control'],
  [LinkKind.Transfer, 'Send to Recv'],
  [LinkKind.Indirect, 'Through hidden nodes'],
]);
const MOST_CATEGORIES = 8;

function line(colour: string, dash?: number[]): ReactNode {
  return (
    <svg width={20} height={4} aria-hidden>
      <line x2={20} y1={2} y2={2} stroke={colour} strokeWidth={dash ? 1.5 : 2} strokeDasharray={dash?.join(' ')} />
    </svg>
  );
}

/** Lists only what the picture holds. */
export function GraphLegend({ scene: { paint, outline, theme } }: { scene: Scene }): ReactNode {
  const { colouredBy, figure, scaleTop, categories } = paint;
  const marks = outline.boxes.marks.reduce((all, bits) => all | bits, 0);
  const hasSizes = outline.links.bytes.some((bytes) => bytes > 0);
  const items = [
    ...categories.slice(0, MOST_CATEGORIES).map((name, category) => ({
      label: shortName(name),
      colour: categoryColour(category, paint, theme),
    })),
    ...(paint.onPath.includes(1) ? [{ label: 'Critical path', mark: line(theme.critical) }] : []),
    ...[...LINK_TITLES]
      .filter(([kind]) => outline.links.kind.includes(kind))
      .map(([kind, label]) => ({
        label: kind === LinkKind.Data && hasSizes ? 'Data: thicker is larger' : label,
        mark: line(theme.textMuted, LINK_DASHES.get(kind)),
      })),
    ...MARKS.filter(({ bit }) => marks & bit).map(({ sign, title }) => ({
      label: title,
      mark: <b className={styles.mark}>{sign}</b>,
    })),
  ];
  const isChange = colouredBy?.kind === 'change';
  const title = figure && (
    <Term definition={`${figure.definition} A scope shows the sum of the nodes named in it, those set aside included.`}>
      {figure.title}
    </Term>
  );
  return (
    <LegendBar>
      {figure && colouredBy?.key === figure.key && (
        <RampLegend
          title={title}
          low={isChange ? formatFigure(figure, -scaleTop) : '0'}
          high={formatFigure(figure, scaleTop)}
          colourAt={(along) => {
            const stretched = isChange ? 2 * along - 1 : along;
            return rampColour(stretched * Math.abs(stretched), paint, theme);
          }}
        />
      )}
      {figure && colouredBy?.key !== figure.key && <span>Figures: {title}</span>}
      <Legend items={items} />
    </LegendBar>
  );
}
