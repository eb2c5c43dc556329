"use strict";
// DOM, formatting and caching helpers. User text is only assigned to text nodes and attributes.

// An element has no width while its frame is hidden.
const MIN_WIDTH = 100;
const getElement = (id) => document.getElementById(id);
const formatNumber = new Intl.NumberFormat("en").format;
const formatPercent = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 2 }).format;
const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
const clampValue = (value, min, max) => Math.max(min, Math.min(max, value));
const sumValues = (values) => values.reduce((total, value) => total + value, 0);

function updateElement(element, attributes = {}, ...children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
const createHtml = (tag, ...rest) => updateElement(document.createElement(tag), ...rest);
const createSvg = (tag, ...rest) => updateElement(document.createElementNS(getElement("map").namespaceURI, tag), ...rest);

/** Returns `compute`, with its result cached until an argument changes. */
function cacheLastResult(compute) {
  let cachedArguments, result;
  return (...values) => {
    if (!cachedArguments?.every((value, index) => value === values[index])) [cachedArguments, result] = [values, compute(...values)];
    return result;
  };
}

/** Returns `compute`, with every result cached. Arguments are strings or numbers. */
function cacheResults(compute) {
  const results = new Map();
  return (...values) => {
    const key = values.length > 1 ? values.join() : values[0];
    return results.get(key) ?? results.set(key, compute(...values)).get(key);
  };
}
