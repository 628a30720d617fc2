import { describe, expect, test } from 'vitest';
import { buildTrace } from '../../../test/traces.ts';
import { outlineOf } from './outline.ts';
import { rowBeside, scrolledGroup, scrollToShow, trackAt } from './pane.ts';
import { nextTileRequest } from './tile-request.ts';
import { arrangeTracks } from './tracks.ts';

const trace = buildTrace({
  'GPU 0/kernels': ['a 0-10'],
  'GPU 0/mirror': ['a 0-10'],
  'CPU 0/ops': ['b 0-10', 'c 5-10'],
});
const arrange = (choices = {}, heightCssPx = 600, of = outlineOf(trace, null, false)) =>
  arrangeTracks(of, { collapsed: [], pinned: [], filter: '', ...choices }, heightCssPx);
const titles = (choices, of?) => arrange(choices, 600, of).tracks.map(({ title }) => title);

test('mirrors are left out until they are asked for', () => {
  expect(titles({})).toEqual(['GPU 0', 'kernels', 'CPU 0', 'ops']);
  expect(titles({}, outlineOf(trace, null, true))).toContain('mirror');
});

test('a collapsed group keeps its header, and a collapsed lane its first row', () => {
  const { tracks } = arrange({ collapsed: ['GPU 0', 'CPU 0/ops'] });
  expect(tracks.map(({ title, rowCount }) => `${title} ${rowCount}`)).toEqual(['GPU 0 0', 'CPU 0 0', 'ops 1']);
});

test('the filter matches a lane or its device', () => {
  expect(titles({ filter: 'KERN' })).toEqual(['GPU 0', 'kernels']);
  expect(titles({ filter: 'cpu' })).toEqual(['CPU 0', 'ops']);
});

test('what is pinned comes first, and scrolls only when it would fill the pane', () => {
  expect(titles({ pinned: ['CPU 0/ops'] })).toEqual(['CPU 0 · ops', 'GPU 0', 'kernels', 'CPU 0']);
  const list = arrange({ pinned: ['CPU 0'] });
  expect(list.frozenCssPx).toBe(list.groupTracks.get('GPU 0')!.topCssPx);
  expect(arrange({ pinned: ['CPU 0'] }, 80).frozenCssPx).toBe(0);
});

test('few rows grow, and stay inside the pane', () => {
  expect(arrange({}, 50).rowCssPx).toBe(18);
  expect(arrange({}, 200).rowCssPx).toBeGreaterThan(30);
  expect(arrange({}, 200).heightCssPx).toBeLessThanOrEqual(200);
});

test('stepping down crosses headers, and stops at the last row', () => {
  const list = arrange();
  expect(rowBeside(list, list.laneTracks.get(0)!, 0, 1)).toEqual({ lane: 2, row: 0 });
  expect(rowBeside(list, list.laneTracks.get(2)!, 1, 1)).toBeNull();
});

describe('with 5,000 lanes', () => {
  const lanes = Array.from({ length: 5000 }, (_, lane) => [`CPU 0/thread ${lane}`, ['a 0-1000']]);
  const list = arrange(
    { pinned: ['CPU 0/thread 7'] },
    600,
    outlineOf(buildTrace(Object.fromEntries(lanes)), null, false),
  );
  const scrolled = (scrollCssPx) => ({ list, scrollCssPx, heightCssPx: 600 });
  const style: any = {};
  const view = { startNs: 0, endNs: 1000 };

  test('scrolling to a lane puts it mid-pane, under the pinned one', () => {
    const pane = scrolled(scrollToShow(scrolled(0), list.laneTracks.get(4000)!, 0));
    expect([5, 312].map((y) => trackAt(pane, y)!.track.index)).toEqual([7, 4000]);
    expect(scrolledGroup(pane)).toBe('CPU 0');
  });

  test('only a screenful is fetched, and small moves reuse it', () => {
    const request = nextTileRequest(undefined, scrolled(50_000), view, 1000, style)!;
    expect(request.rows.length).toBeLessThan(50);
    expect(nextTileRequest(request, scrolled(50_060), { startNs: 100, endNs: 1100 }, 1000, style)).toBeNull();
    expect(nextTileRequest(request, scrolled(50_400), view, 1000, style)).not.toBeNull();
    expect(nextTileRequest(request, scrolled(50_000), { startNs: 0, endNs: 400 }, 1000, style)).not.toBeNull();
  });
});
