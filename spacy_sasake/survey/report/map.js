// The topic map. Node i is topic i, so nodes are in descending order of paper count.

const LINKS_PER_TOPIC = 2;
const LABEL_CHARACTERS = 32;
// In pixels, at a scale of 1.
const [FONT_SIZE, MIN_FONT_SIZE, LABEL_HEIGHT] = [12, 10, 15];
// The fraction of the layout's area that topics and their labels may cover.
const MAX_COVERAGE = 0.58;
const ZOOM_STEP = 1.5;

/** Draws every node. Where the layout is larger than the element, labels that would overlap appear on zooming in. */
class TopicMap {
  constructor(element, { nodes, links, names, colours }, sizes) {
    const context = document.createElement("canvas").getContext("2d");
    context.font = `${FONT_SIZE}px ${getComputedStyle(element).fontFamily}`;
    this.maxCount = Math.max(sizes[0], 6);
    this.nodes = nodes.map(([x, y, cluster], topic) => {
      const letters = [...names[topic]];
      const name = letters.length > LABEL_CHARACTERS ? `${letters.slice(0, LABEL_CHARACTERS - 1).join("")}…` : names[topic];
      const [circle, label, tooltip] = [createSvg("circle"), createSvg("text", {}, name), createSvg("title")];
      const group = createSvg("g", { role: "button", "data-topic": topic, tabindex: topic ? -1 : 0 }, tooltip, circle, label);
      // The palette is used twice, the second time for rings.
      if (cluster <= 2 * colours.length) group.style.setProperty("--cluster", colours[(cluster - 1) % colours.length]);
      circle.classList.toggle("ring", cluster > colours.length);
      const [radius, labelWidth] = [this.computeRadius(sizes[topic]), context.measureText(name).width];
      const halfSize = [Math.max(radius, labelWidth / 2) + 4, radius + LABEL_HEIGHT / 2 + 1];
      return { topic, name: names[topic], layoutPosition: [x, y], halfSize, labelWidth, cluster, group, circle, label, tooltip };
    });
    // Only each topic's strongest links are drawn, to keep the map legible.
    const computeSimilarity = ([a, b, papers]) => papers / Math.sqrt(sizes[a] * sizes[b]);
    const ranked = [...links].sort((one, other) => computeSimilarity(other) - computeSimilarity(one));
    const getStrongestLinks = ({ topic }) => ranked.filter(([a, b]) => a === topic || b === topic).slice(0, LINKS_PER_TOPIC);
    this.mainLinks = [...new Set(this.nodes.flatMap(getStrongestLinks))];
    Object.assign(this, { element, lines: createSvg("g"), viewport: new Viewport(element, () => this.renderViewport()) });
    element.append(this.lines, ...this.nodes.map((node) => node.group));
    element.addEventListener("keydown", (event) => this.handleKeyDown(event));
  }

  computeRadius(paperCount) {
    return 2.5 + 18 * Math.sqrt(Math.min(1, paperCount / this.maxCount));
  }

  /** Lays the nodes out in an area that has the element's proportions, and fits them all. */
  updateLayout() {
    const [width, height] = [this.element.clientWidth, this.element.clientHeight].map((length) => Math.max(MIN_WIDTH, length));
    if (width === this.viewport.size?.[0]) return;
    const area = sumValues(this.nodes.map(({ halfSize }) => 4 * halfSize[0] * halfSize[1])) / MAX_COVERAGE;
    const enlargement = Math.max(1, Math.sqrt(area / (width * height)));
    positionNodes(this.nodes, [width * enlargement, height * enlargement]);
    for (const node of this.nodes) node.centre = [node.position[0], node.position[1] - LABEL_HEIGHT / 2];
    updateElement(this.element, { viewBox: `0 0 ${width} ${height}` });
    this.viewport.reset([width, height], 1 / enlargement);
  }

  /** `counts` has each topic's paper count, and `sharedCounts` its count among the selected papers. */
  renderNodes(counts, selectedTopics, sharedCounts) {
    const isRelated = ({ topic }) => sharedCounts[topic] > 0;
    const createLine = (a, b, paperCount, className) => {
      const [[x1, y1], [x2, y2]] = [this.nodes[a].centre, this.nodes[b].centre];
      return createSvg("line", { x1, y1, x2, y2, class: className, "stroke-width": Math.min(4, 0.8 * Math.sqrt(paperCount)) });
    };
    const lines = selectedTopics.length === 1 && this.nodes[selectedTopics[0]]
      ? this.nodes.filter(isRelated).map(({ topic }) => createLine(selectedTopics[0], topic, sharedCounts[topic], "related"))
      : this.mainLinks.filter(([a, b]) => sharedCounts[a] && sharedCounts[b]).map((link) => createLine(...link, ""));
    this.lines.replaceChildren(...lines);
    this.maxCount = Math.max(6, ...this.nodes.map(({ topic }) => counts[topic]));
    for (const node of this.nodes) {
      const isSelected = selectedTopics.includes(node.topic);
      Object.assign(node, { radius: this.computeRadius(counts[node.topic]), priority: 2 * isSelected + isRelated(node) });
      node.tooltip.textContent = `${node.name}: ${formatCount(counts[node.topic], "paper")}, cluster ${node.cluster}`;
      updateElement(node.group, { class: isRelated(node) ? "" : "unrelated", "aria-pressed": isSelected });
    }
    this.renderViewport();
  }

  renderViewport() {
    const { scale, offset, size } = this.viewport;
    const textScale = clampValue(scale, MIN_FONT_SIZE / FONT_SIZE, 1);
    this.element.style.fontSize = `${FONT_SIZE * textScale}px`;
    updateElement(this.lines, { transform: `translate(${offset}) scale(${scale})` });
    const labelBoxes = [];
    for (const node of [...this.nodes].sort((one, other) => other.priority - one.priority)) {
      const [[cx, cy], r] = [this.viewport.projectPoint(node.centre), node.radius * clampValue(scale, 0.6, 1)];
      const [halfWidth, height] = [(textScale * node.labelWidth) / 2 + 1, textScale * (LABEL_HEIGHT - 1)];
      // The label of a visible node stays inside the element.
      const x = 0 <= cx && cx <= size[0] ? clampValue(cx, halfWidth, size[0] - halfWidth) : cx;
      const y = cy + r + textScale * (FONT_SIZE - 1);
      const isOverlapped = labelBoxes.some((box) => Math.abs(box.x - x) < box.halfWidth + halfWidth && Math.abs(box.y - y) < height);
      if (!isOverlapped) labelBoxes.push({ x, y, halfWidth });
      updateElement(node.circle, { cx, cy, r });
      updateElement(node.label, { x, y, class: isOverlapped ? "overlapped" : "" });
    }
  }

  /** Roving tabindex: an arrow key focuses the nearest topic in its direction. */
  handleKeyDown(event) {
    const from = this.nodes[event.target.dataset.topic];
    const direction = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    const zoomFactor = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP }[event.key];
    if (zoomFactor && !event.ctrlKey && !event.metaKey) return this.viewport.zoomBy(zoomFactor);
    if (!from || !(direction || event.key === "Enter" || event.key === " ")) return;
    event.preventDefault();
    if (!direction) return from.group.dispatchEvent(new MouseEvent("click", { bubbles: true, shiftKey: event.shiftKey }));
    const computeDistance = ({ position }) => {
      const [dx, dy] = [position[0] - from.position[0], position[1] - from.position[1]];
      const projection = dx * direction[0] + dy * direction[1];
      return projection > 0 ? projection + 2 * Math.abs(dx * direction[1] + dy * direction[0]) : Infinity;
    };
    const to = this.nodes.reduce((best, node) => (computeDistance(node) < computeDistance(best) ? node : best), from);
    from.group.setAttribute("tabindex", -1);
    updateElement(to.group, { tabindex: 0 }).focus({ preventScroll: true });
    this.viewport.revealPoint(to.centre);
  }
}

/** Sets each node's `position` near its `layoutPosition`, so that boxes of `halfSize` do not overlap. */
function positionNodes(nodes, size) {
  for (const node of nodes) {
    node.position = size.map((length, axis) => {
      // The mean of the scaled coordinate and its rank distributes nodes more uniformly.
      const coordinates = nodes.map(({ layoutPosition }) => layoutPosition[axis]);
      const [min, max] = [Math.min(...coordinates), Math.max(...coordinates)];
      const scaled = max > min ? (node.layoutPosition[axis] - min) / (max - min) : 0.5;
      const rank = (coordinates.filter((value) => value < node.layoutPosition[axis]).length + 0.5) / nodes.length;
      return node.halfSize[axis] + ((length - 2 * node.halfSize[axis]) * (scaled + rank)) / 2;
    });
  }
  const moveNode = (node, axis, delta) => {
    node.position[axis] = Math.max(node.halfSize[axis], Math.min(size[axis] - node.halfSize[axis], node.position[axis] + delta));
  };
  for (let iteration = 0, hasMoved = true; hasMoved && iteration < 300; iteration++) {
    hasMoved = false;
    for (const one of nodes) {
      for (let topic = 0; topic < one.topic; topic++) {
        const other = nodes[topic];
        const computeOverlap = (axis) => one.halfSize[axis] + other.halfSize[axis] - Math.abs(one.position[axis] - other.position[axis]);
        if (computeOverlap(1) < 0.5 || computeOverlap(0) < 0.5) continue;
        // Every fourth iteration favours the x axis, to resolve overlaps in a full column.
        const axis = computeOverlap(0) < computeOverlap(1) * (iteration % 4 ? 1.5 : 12) ? 0 : 1;
        const delta = (one.position[axis] < other.position[axis] ? -1 : 1) * Math.min(8, 0.6 * computeOverlap(axis));
        moveNode(one, axis, delta);
        moveNode(other, axis, -delta);
        hasMoved = true;
      }
    }
  }
}
