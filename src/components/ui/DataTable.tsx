import clsx from 'clsx';
import { ArrowDown, ArrowUp } from 'lucide-react';
import { useEffect, useId, useState, type KeyboardEvent, type ReactNode } from 'react';
import { Hint } from './overlays.tsx';
import styles from './table.module.css';
import { useRowWindow } from './use-row-window.ts';

export interface TableColumn<Row, Key extends string = string> {
  key: Key;
  title: string;
  definition?: string;
  /** A fixed width. Without it the column shares what is left, down to `minWidthCssPx`. */
  widthCssPx?: number;
  minWidthCssPx?: number;
  /** Right-aligned, and sorted largest first. */
  numeric?: boolean;
  unsortable?: boolean;
  cell: (row: Row) => ReactNode;
}

export interface TableSort<Key extends string = string> {
  key: Key;
  descending: boolean;
}

/** The rows that a table wants: pass it to a query, and give the answer back as `rows` and `rowOffset`. */
export interface Page {
  offset: number;
  limit: number;
}

const ROW_HEIGHT_CSS_PX = 26;
const HEADER_HEIGHT_CSS_PX = 29;
const FLEXIBLE_MIN_CSS_PX = 160;
const PAGE_STEP_ROWS = 100;
export const FIRST_PAGE: Page = { offset: 0, limit: 3 * PAGE_STEP_ROWS };

interface DataTableProps<Row, Key extends string> {
  label: string;
  columns: TableColumn<Row, Key>[];
  rows: Row[];
  /** For a table that is fetched in pages: the whole count, and the index of `rows[0]`. */
  rowCount?: number;
  rowOffset?: number;
  onPage?: (page: Page) => void;
  sort?: TableSort<Key>;
  onSort?: (sort: TableSort<Key>) => void;
  isSelected?: (row: Row) => boolean;
  /** A click, or Enter on the row that the arrow keys reached. */
  onPick?: (row: Row) => void;
  /** Scrolls to this row whenever it changes. */
  revealIndex?: number;
  emptyText?: string;
}

/** The table of every view. It fills its parent, and renders only the rows in sight. */
export function DataTable<Row, Key extends string>(props: DataTableProps<Row, Key>): ReactNode {
  const {
    label,
    columns,
    rows,
    rowCount = rows.length,
    rowOffset = 0,
    onPage,
    sort,
    onSort,
    isSelected,
    onPick,
    revealIndex = -1,
  } = props;
  const id = useId();
  // The arrow keys go on from the row that was last revealed, reached or clicked.
  const [reached, setReached] = useState({ index: revealIndex, since: revealIndex });
  const activeIndex = reached.since === revealIndex || revealIndex < 0 ? reached.index : revealIndex;
  const setActiveIndex = (index: number): void => setReached({ index, since: revealIndex });
  const { scroller, heightCssPx, items, scrollToRow, rowAfterKey } = useRowWindow(
    rowCount,
    ROW_HEIGHT_CSS_PX,
    HEADER_HEIGHT_CSS_PX,
  );
  const pageOffset = Math.max(0, Math.floor((items[0]?.index ?? 0) / PAGE_STEP_ROWS - 0.5)) * PAGE_STEP_ROWS;
  useEffect(() => onPage?.({ ...FIRST_PAGE, offset: pageOffset }), [onPage, pageOffset]);
  useEffect(() => {
    if (revealIndex >= 0) scrollToRow(revealIndex);
  }, [revealIndex, scrollToRow]);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.target !== event.currentTarget) return;
    const next = rowAfterKey(event, activeIndex);
    const activeRow = rows[activeIndex - rowOffset];
    if (next !== undefined) {
      setActiveIndex(next);
      scrollToRow(next);
    } else if ((event.key === 'Enter' || event.key === ' ') && activeRow !== undefined) onPick?.(activeRow);
    else return;
    event.preventDefault();
  };

  const minWidthOf = (column: TableColumn<Row, Key>): number =>
    column.widthCssPx ?? column.minWidthCssPx ?? FLEXIBLE_MIN_CSS_PX;
  const grid = {
    gridTemplateColumns: columns
      .map((column) => (column.widthCssPx ? `${column.widthCssPx}px` : `minmax(${minWidthOf(column)}px, 1fr)`))
      .join(' '),
    minWidth: columns.reduce((sum, column) => sum + minWidthOf(column), 0),
  };
  return (
    <div
      ref={scroller}
      className={styles.table}
      role="grid"
      tabIndex={0}
      aria-label={label}
      aria-rowcount={rowCount + 1}
      aria-activedescendant={items.some(({ index }) => index === activeIndex) ? `${id}${activeIndex}` : undefined}
      onKeyDown={onKeyDown}
    >
      <div role="row" aria-rowindex={1} className={styles.header} style={{ ...grid, height: HEADER_HEIGHT_CSS_PX }}>
        {columns.map((column) => (
          <HeaderCell key={column.key} column={column} sort={sort} onSort={onSort} />
        ))}
      </div>
      <div role="rowgroup" className={styles.body} style={{ height: heightCssPx }}>
        {items.map(({ index, topCssPx }) => {
          const row = rows[index - rowOffset];
          return (
            row !== undefined && (
              // oxlint-disable-next-line jsx-a11y/click-events-have-key-events, jsx-a11y/interactive-supports-focus -- the grid has the focus and the keys
              <div
                key={index}
                id={`${id}${index}`}
                role="row"
                aria-rowindex={index + 2}
                aria-selected={isSelected?.(row)}
                className={clsx(styles.row, onPick && styles.pickable, index === activeIndex && styles.active)}
                style={{ ...grid, height: ROW_HEIGHT_CSS_PX, top: topCssPx }}
                onClick={() => {
                  setActiveIndex(index);
                  onPick?.(row);
                }}
              >
                {columns.map((column) => (
                  <div key={column.key} role="gridcell" className={clsx(styles.cell, column.numeric && styles.numeric)}>
                    {asCell(column.cell(row))}
                  </div>
                ))}
              </div>
            )
          );
        })}
      </div>
      {rowCount === 0 && (
        <div role="row">
          <div role="gridcell" className={styles.none}>
            {props.emptyText ?? 'Nothing matches.'}
          </div>
        </div>
      )}
    </div>
  );
}

function asCell(content: ReactNode): ReactNode {
  return typeof content === 'string' ? (
    <span className={styles.text} title={content}>
      {content}
    </span>
  ) : (
    content
  );
}

function HeaderCell<Row, Key extends string>({
  column,
  sort,
  onSort,
}: Pick<DataTableProps<Row, Key>, 'sort' | 'onSort'> & { column: TableColumn<Row, Key> }): ReactNode {
  const sorted = sort?.key === column.key ? sort : undefined;
  const Arrow = sorted?.descending ? ArrowDown : ArrowUp;
  const sortable = onSort !== undefined && !column.unsortable;
  const resort = (): void =>
    onSort?.({ key: column.key, descending: sorted ? !sorted.descending : column.numeric === true });
  const title =
    sortable || column.definition ? (
      <button type="button" className={clsx(sortable && styles.pickable)} onClick={sortable ? resort : undefined}>
        {column.title}
        {sorted && <Arrow size={12} aria-hidden />}
      </button>
    ) : (
      <span>{column.title}</span>
    );
  return (
    <div
      role="columnheader"
      aria-sort={sorted && (sorted.descending ? 'descending' : 'ascending')}
      className={clsx(styles.cell, column.numeric && styles.numeric)}
    >
      {column.definition ? <Hint text={column.definition}>{title}</Hint> : title}
    </div>
  );
}
