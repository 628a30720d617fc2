import type { Link } from '../model/link.ts';
import { formatFragment } from './fragment.ts';

/** The element of a page that holds the link to its own profiles. */
export const PAGE_LINK_ID = 'stepscope-link';

const PAGE_LINK = new RegExp(`(<template id="${PAGE_LINK_ID}">)[^<]*`);

/** The viewer's HTML with profiles built in. A fragment is percent-encoded, so no name in it can become markup. */
export function pageWithLink(html: string, link: Link): string {
  return html.replace(
    PAGE_LINK,
    (_element, openingTag: string) => openingTag + formatFragment(link).replaceAll('&', '&amp;'),
  );
}
