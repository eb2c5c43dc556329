// Zoom and pan, by drag, pinch, and Ctrl with the wheel. The wheel alone scrolls the page.

const MAX_SCALE = 4;
const MIN_DRAG_PIXELS = 5;

/** Maps a layout's points to pixels of `element`, as `offset` + `scale` · point, and calls `onChange` after a gesture. */
class Viewport {
  constructor(element, onChange) {
    Object.assign(this, { element, onChange, pointers: new Map(), dragDistance: 0 });
    element.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      if (!this.pointers.size) this.dragDistance = 0;
      this.pointers.set(event.pointerId, this.locateEvent(event));
    });
    addEventListener("pointermove", (event) => this.pointers.has(event.pointerId) && this.handlePointerMove(event));
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, (event) => this.pointers.delete(event.pointerId));
    // A drag that ends on a topic does not select it.
    element.addEventListener("click", (event) => event.detail && this.dragDistance > MIN_DRAG_PIXELS && event.stopPropagation());
    element.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoomBy(Math.exp(-clampValue(event.deltaY, -30, 30) / 100), this.locateEvent(event));
    }, { passive: false });
  }

  /** Shows the whole layout, which fills `size` at `minScale`. */
  reset(size, minScale) {
    Object.assign(this, { size, minScale, scale: minScale, offset: [0, 0] });
    this.element.classList.remove("zoomed");
  }

  projectPoint(point) {
    return point.map((value, axis) => this.offset[axis] + this.scale * value);
  }

  locateEvent({ clientX, clientY }) {
    const { left, top } = this.element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  /** Scales by `factor`, and moves what was at pixel `from` to pixel `to`. */
  zoomBy(factor, from = this.size.map((length) => length / 2), to = from) {
    const scale = clampValue(this.scale * factor, this.minScale, MAX_SCALE);
    this.offset = this.size.map((length, axis) => {
      const offset = to[axis] - ((from[axis] - this.offset[axis]) * scale) / this.scale;
      return clampValue(offset, length * (1 - scale / this.minScale), 0);
    });
    this.scale = scale;
    this.element.classList.toggle("zoomed", scale > this.minScale);
    this.onChange();
  }

  revealPoint(point) {
    const from = this.projectPoint(point);
    this.zoomBy(1, from, from.map((value, axis) => clampValue(value, 0.2 * this.size[axis], 0.8 * this.size[axis])));
  }

  handlePointerMove(event) {
    const measurePointers = () => {
      const [one, other = one] = this.pointers.values();
      return [[(one[0] + other[0]) / 2, (one[1] + other[1]) / 2], Math.hypot(one[0] - other[0], one[1] - other[1]) || 1];
    };
    const [from, previousSpan] = measurePointers();
    this.pointers.set(event.pointerId, this.locateEvent(event));
    const [to, span] = measurePointers();
    this.dragDistance += Math.hypot(to[0] - from[0], to[1] - from[1]);
    this.zoomBy(span / previousSpan, from, to);
  }
}
