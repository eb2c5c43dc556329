// The charts by year.

/** Returns a bar chart, or a line chart if `isCurve`. A point is {year, value, label, isInRange}. */
function renderYearChart({ title, points, width, format, isCurve }) {
  const [left, top, bottom, height] = [38, 8, 78, 96];
  const [first, last] = [points[0].year, points.at(-1).year];
  const yearWidth = (width - left) / (last - first + 1);
  const maxValue = Math.max(...points.map((point) => point.value));
  const scaleX = (year) => left + (year - first + 0.5) * yearWidth;
  const scaleY = (value) => bottom - ((bottom - top) * value) / (maxValue || 1);
  const getColumnBounds = (year, share) => ({ x: scaleX(year) - (share * yearWidth) / 2, width: share * yearWidth });

  const description = `${title}. ${points.map((point) => point.label).join("; ")}`;
  const chart = createSvg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description });
  for (const value of new Set([0, maxValue])) {
    chart.append(
      createSvg("line", { x1: left, x2: width, y1: scaleY(value), y2: scaleY(value) }),
      createSvg("text", { x: left - 5, y: scaleY(value) + 4, "text-anchor": "end" }, format(value)),
    );
  }
  const tickInterval = [1, 2, 5, 10, 20, 50, 100, 200].find((years) => years * yearWidth > 40) ?? 500;
  for (let year = Math.ceil(first / tickInterval) * tickInterval; year <= last; year += tickInterval) {
    const attributes = { x: Math.min(scaleX(year), width - 15), y: height - 3, "text-anchor": "middle" };
    chart.append(createSvg("text", attributes, year));
  }
  if (isCurve) {
    const path = points.map((point) => `${scaleX(point.year)},${scaleY(point.value)}`).join(" ");
    chart.append(
      createSvg("polygon", { class: "area", points: `${scaleX(first)},${bottom} ${path} ${scaleX(last)},${bottom}` }),
      createSvg("polyline", { class: "curve", points: path }),
    );
  }
  for (const { year, value, label, isInRange } of points) {
    const mark = isCurve
      ? createSvg("circle", { cx: scaleX(year), cy: scaleY(value), r: Math.min(2.5, yearWidth / 3) })
      : createSvg("rect", { class: "bar", ...getColumnBounds(year, 0.75), y: scaleY(value), height: bottom - scaleY(value), rx: 1.5 });
    mark.classList.toggle("out-of-range", !isInRange);
    const target = { class: "year", "data-year": year, ...getColumnBounds(year, 1), y: 0, height: bottom };
    chart.append(mark, createSvg("rect", target, createSvg("title", {}, label)));
  }
  return createHtml("div", {}, createHtml("h3", {}, title), chart);
}
