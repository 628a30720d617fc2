import styles from './overlays.module.css';

export interface HoverContent {
  title: string;
  subtitle?: string;
  rows?: [label: string, value: string][];
}

const POINTER_GAP_CSS_PX = 14;
let card: HTMLElement | undefined;
let shownJson = '';

function element(tag: string, text: string): HTMLElement {
  return Object.assign(document.createElement(tag), { textContent: text });
}

/** The tooltip of every canvas. It is outside React, so that hovering renders nothing. */
export function showHoverCard(pointer: { clientX: number; clientY: number }, content: HoverContent): void {
  card ??= document.body.appendChild(
    Object.assign(document.createElement('div'), { className: styles.hoverCard, role: 'tooltip' }),
  );
  const json = JSON.stringify(content);
  if (json !== shownJson) {
    shownJson = json;
    const rows = element('dl', '');
    for (const [label, value] of content.rows ?? []) rows.append(element('dt', label), element('dd', value));
    card.replaceChildren(element('strong', content.title), element('p', content.subtitle ?? ''), rows);
  }
  card.hidden = false;
  const place = (at: number, size: number, limit: number): number =>
    at + POINTER_GAP_CSS_PX + size <= limit ? at + POINTER_GAP_CSS_PX : Math.max(0, at - POINTER_GAP_CSS_PX - size);
  card.style.translate = `${place(pointer.clientX, card.offsetWidth, innerWidth)}px ${place(pointer.clientY, card.offsetHeight, innerHeight)}px`;
}

export function hideHoverCard(): void {
  if (card) card.hidden = true;
}
