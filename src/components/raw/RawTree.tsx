import clsx from 'clsx';
import { ChevronDown, ChevronRight } from 'lucide-react';
import { useEffect, useId, type KeyboardEvent, type ReactNode } from 'react';
import type { RawRow } from '../../engine/queries/raw.ts';
import { setRowOpen, useRaw } from '../../store/views/raw.ts';
import { useRowWindow } from '../ui/use-row-window.ts';
import styles from './raw.module.css';

const ROW_HEIGHT_CSS_PX = 22;
const INDENT_CSS_PX = 14;

export function RawTree({ rows }: { rows: RawRow[] }): ReactNode {
  const current = useRaw((raw) => raw.current);
  const revealed = useRaw((raw) => raw.revealed);
  const idPrefix = useId();
  const { scroller, heightCssPx, items, scrollToRow, rowAfterKey } = useRowWindow(rows.length, ROW_HEIGHT_CSS_PX);
  const currentIndex = rows.findIndex(({ id }) => id === current);
  const align = current === revealed ? 'centre' : 'nearest';
  useEffect(() => {
    if (currentIndex >= 0) scrollToRow(currentIndex, align);
  }, [currentIndex, align, scrollToRow]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const index = Math.max(currentIndex, 0);
    const { id, depth, isOpen } = rows[index];
    const moveTo = (row: number): void => useRaw.setState({ current: rows[Math.min(row, rows.length - 1)].id });
    const parent = (): number => rows.findLastIndex((row, at) => at < index && row.depth < depth);
    const toggle = (): void => (isOpen === undefined ? undefined : setRowOpen(id, !isOpen));
    const next = rowAfterKey(event, index);
    if (event.altKey || event.metaKey) return;
    if (next !== undefined) moveTo(next);
    else if (event.key === 'ArrowRight' && isOpen) moveTo(index + 1);
    else if (event.key === 'ArrowLeft' && !isOpen) moveTo(depth > 0 ? parent() : index);
    else if (['ArrowRight', 'ArrowLeft', 'Enter', ' '].includes(event.key)) toggle();
    else return;
    event.preventDefault();
  };

  return (
    <div
      ref={scroller}
      className={styles.tree}
      role="tree"
      aria-label="Fields"
      tabIndex={0}
      aria-activedescendant={items.some(({ index }) => index === currentIndex) ? idPrefix + current : undefined}
      onKeyDown={onKeyDown}
    >
      <div className={styles.rows} style={{ height: heightCssPx }}>
        {items.map(({ index, topCssPx }) => (
          <TreeRow
            key={rows[index].id}
            elementId={idPrefix + rows[index].id}
            row={rows[index]}
            isCurrent={index === currentIndex}
            topCssPx={topCssPx}
          />
        ))}
      </div>
    </div>
  );
}

interface TreeRowProps {
  elementId: string;
  row: RawRow;
  isCurrent: boolean;
  topCssPx: number;
}

function TreeRow({ elementId, row, isCurrent, topCssPx }: TreeRowProps): ReactNode {
  const { id, depth, label, type, kind, preview, isOpen, isAbsent } = row;
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  const pick = ({ target }: { target: EventTarget }): void => {
    // An open row stays open when first clicked, so that it can be picked for copying.
    const onChevron = target instanceof Element && target.closest(`.${styles.chevron}`) !== null;
    if (isOpen !== undefined && (!isOpen || isCurrent || onChevron)) setRowOpen(id, !isOpen);
    useRaw.setState({ current: id });
  };
  return (
    // oxlint-disable-next-line jsx-a11y/click-events-have-key-events, jsx-a11y/interactive-supports-focus -- the tree has the focus and the keys
    <div
      id={elementId}
      role="treeitem"
      aria-level={depth + 1}
      aria-expanded={isOpen}
      aria-selected={isCurrent}
      className={clsx(styles.row, isAbsent && styles.absent)}
      style={{ top: topCssPx, height: ROW_HEIGHT_CSS_PX }}
      onClick={pick}
    >
      <span className={styles.guides} style={{ width: depth * INDENT_CSS_PX }} />
      <span className={styles.chevron}>{isOpen !== undefined && <Chevron size={13} aria-hidden />}</span>
      <span className={clsx(styles.label, depth === 0 && styles.root)}>{label}</span>{' '}
      <span className={clsx(styles.preview, styles[kind])}>{kind === 'text' && preview === '' ? '""' : preview}</span>{' '}
      <span className={styles.type}>{isAbsent && kind !== 'summary' ? `default · ${type}` : type}</span>
    </div>
  );
}
