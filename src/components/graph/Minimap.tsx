import { useEffect, useRef, type PointerEvent, type ReactNode } from 'react';
import { rectOf, ROOT_BOX } from '../../layout/graph/geometry.ts';
import { viewOf } from '../../render/graph/camera.ts';
import { drawMinimap } from '../../render/graph/minimap.ts';
import type { Scene } from '../../render/graph/scene.ts';
import { useCanvas } from '../ui/use-canvas.ts';
import styles from './graph.module.css';
import type { Stage } from './stage.ts';

const LONGEST_SIDE_CSS_PX = 132;
const SHORTEST_SIDE_CSS_PX = 48;

/** The whole picture, and the part on screen. It shows only while they differ, and stretches a very narrow picture. */
export function Minimap({ scene, stage }: { scene: Scene; stage: Stage }): ReactNode {
  const { width, height } = rectOf(scene.picture.boxes, ROOT_BOX);
  const frame = useRef<HTMLDivElement>(null);
  const lens = useRef<HTMLDivElement>(null);
  const { ref } = useCanvas((context, size) => drawMinimap(context, size, scene));

  useEffect(() => {
    const follow = (): void => {
      if (!frame.current || !lens.current) return;
      const view = viewOf(stage.camera, stage.screen);
      const share = (at: number, size: number): number => Math.min(Math.max(at / size, 0), 1);
      const sides = [
        share(view.y, height),
        1 - share(view.x + view.width, width),
        1 - share(view.y + view.height, height),
        share(view.x, width),
      ];
      lens.current.style.inset = sides.map((side) => `${side * 100}%`).join(' ');
      frame.current.style.visibility = sides.some((side) => side > 0.002) ? 'visible' : 'hidden';
    };
    follow();
    return stage.watch(follow);
  }, [stage, width, height]);

  const steer = (event: PointerEvent<HTMLDivElement>): void => {
    if (event.buttons !== 1) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const bounds = event.currentTarget.getBoundingClientRect();
    const [x, y] = [
      ((event.clientX - bounds.x) / bounds.width) * width,
      ((event.clientY - bounds.y) / bounds.height) * height,
    ];
    stage.moveTo({ x, y, scale: stage.camera.scale });
  };
  const side = (size: number): number =>
    Math.max(SHORTEST_SIDE_CSS_PX, Math.round((LONGEST_SIDE_CSS_PX * size) / Math.max(width, height)));
  return (
    <div
      ref={frame}
      className={styles.minimap}
      style={{ width: side(width), height: side(height) }}
      aria-hidden
      onPointerDown={steer}
      onPointerMove={steer}
    >
      <canvas ref={ref} />
      <div ref={lens} />
    </div>
  );
}
