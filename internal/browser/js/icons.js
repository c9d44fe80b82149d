// Says what an element that has no name looks like.
/* global CUES, clean, hash, stableClasses, FIELDS, captionOf, selectBehind */
/* exported iconOf, pictureQueriesOf, hintOf, lookOf, groupLookOf */

const MAX_PARTS = 30;
const PICTURE_FILE = /\.(png|gif|jpe?g|svg|webp|avif|ico)\?/i;
const LOOK_ATTRIBUTES = ["data-state", "data-checked", "style", "hidden", "src", "d"];

/** @param {Element} element */
function partsOf(element) {
  return [element, ...element.querySelectorAll("*")].slice(0, MAX_PARTS);
}

/** @param {string} address */
function fileOf(address) {
  return address.split("?")[0].split("/").pop() ?? "";
}

/** @param {string} value a computed value that may be a url() */
function addressIn(value) {
  return /url\("(.*)"\)/.exec(value)?.[1] ?? "";
}

/**
 * Names the picture that a style paints, with its place in a sheet of several.
 * @param {CSSStyleDeclaration} style
 */
function backgroundOf(style) {
  const address = addressIn(style.maskImage + style.backgroundImage);
  const file = address.startsWith("data:") ? address : fileOf(address);
  return file ? file + style.backgroundPosition + style.maskPosition : "";
}

/**
 * The addresses of the pictures that an element shows, however they are put there.
 * @param {Element} element
 */
function picturesOf(element) {
  return partsOf(element).flatMap((part) => {
    if (part.matches("img, input[type=image]")) return part.getAttribute("src") ?? "";
    if (part instanceof SVGElement) return part.getAttribute("href") ?? part.getAttribute("xlink:href") ?? "";
    const styles = [null, "::before", "::after"].map((side) => getComputedStyle(part, side));
    return styles.flatMap((style) => [style.content, style.maskImage, style.backgroundImage].map(addressIn));
  }).filter(Boolean);
}

/**
 * Names the picture that an element shows: its drawing, its image, its background or its glyph.
 * @param {Element} element
 */
function iconOf(element) {
  const parts = partsOf(element).map((part) => {
    if (part instanceof HTMLImageElement) return fileOf(part.getAttribute("src") ?? "");
    if (part instanceof SVGElement) return ["d", "points", "href", "xlink:href"].map((key) => part.getAttribute(key)).join("");
    if (part.matches("input")) return "";
    const glyphs = ["::before", "::after"].map((side) => getComputedStyle(part, side)).filter((style) => style.content.startsWith('"'));
    const drawn = glyphs.map((style) => style.content).filter((content) => /^"[^"]*\S[^"]*"$/.test(content));
    return [...drawn, ...[getComputedStyle(part), ...glyphs].map(backgroundOf)].join("");
  }).join("") || picturesOf(element).map(fileOf).join("");
  return parts && hash(parts);
}

/**
 * Names the queries of an element's pictures. That of a picture's file is mostly a stamp by which a site has browsers
 * fetch it anew. Any other says which picture is meant.
 * @param {Element} element
 */
function pictureQueriesOf(element) {
  const addresses = picturesOf(element).filter((address) => !address.startsWith("data:") && address.includes("?"));
  const queries = (/** @type {boolean} */ ofFiles) => {
    const text = addresses.filter((address) => PICTURE_FILE.test(address) === ofFiles).map((address) => address.split("?")[1]).join();
    return text && hash(text);
  };
  return { picture: queries(false), stamp: queries(true) };
}

/**
 * Guesses from its attributes and its picture what an element with no name is for.
 * @param {Element} element
 * @returns {string}
 */
function hintOf(element) {
  const select = selectBehind(element);
  if (select) return hintOf(select);
  const caption = element.matches(FIELDS) && captionOf(element);
  if (caption) return caption;
  const icon = [...element.querySelectorAll("i[class], svg[class], span[class], [data-icon]")]
    .find((part) => !part.matches("span:not([data-icon])") || CUES.icon.test(part.className));
  const classes = stableClasses(icon ?? element).filter((name) => !CUES.plain.test(name));
  const iconClass = classes.findLast((name) => CUES.iconPrefix.test(name));
  const picture = () => {
    const address = picturesOf(element).find((each) => !each.startsWith("data:")) ?? "";
    return address.split("#")[1] ?? fileOf(address).replace(/\.\w+$/, "");
  };
  const hint = element.getAttribute("name") || (icon ?? element).getAttribute("data-icon") || iconClass
    || (icon ? "" : element.id) || classes[0] || picture() || element.id || "";
  return clean(hint.replace(CUES.iconPrefix, "").replace(/[-_[\]]+/g, " ")).slice(0, 30);
}

/**
 * Lists how an element is drawn just now, apart from what the pointer and the keyboard do to it. A switch that the page
 * draws itself has no other state.
 * @param {Element} element
 */
function lookOf(element) {
  const parent = element.parentElement;
  const traits = [...parent ? [parent] : [], ...partsOf(element)].flatMap((part) => {
    const classes = [...part.classList].filter((name) => !CUES.passing.test(name));
    if (part === parent) return classes.map((name) => `around.${name}`);
    const attributes = LOOK_ATTRIBUTES.filter((key) => part.getAttribute(key) || key === "hidden" && part.hasAttribute(key));
    const own = ["", ...classes, ...attributes.map((key) => `${key}=${part.getAttribute(key)}`), ...part.matches(":checked") ? ["checked"] : []];
    return own.map((trait) => `${part.localName}.${trait}`);
  });
  return [...new Set(traits)].map((trait) => hash(trait).slice(-5));
}

/**
 * Names how the element's neighbours are drawn. If a click changes that, it has chosen one of a group, as of tabs.
 * @param {Element} element
 */
function groupLookOf(element) {
  const member = element.parentElement?.childElementCount === 1 ? element.parentElement : element;
  const others = [...member.parentElement?.children ?? []].filter((other) => other !== member && other.tagName === member.tagName);
  const alike = others.slice(0, MAX_PARTS).filter((other) => stableClasses(other)[0] === stableClasses(member)[0]);
  return hash(alike.map((other) => [other, ...other.children].map((part) => part.getAttribute("class")).join()).join(";"));
}
