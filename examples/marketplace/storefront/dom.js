/**
 * Makes an element. Strings among the children become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (element);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id An input, select or button. */
export function control(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * Makes `children` the children of `parent`. Those that stay in place are left alone, so they keep their animations and
 * a click that is under way. Moving an element would take the focus from it, so the others move around that one.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function arrange(parent, children) {
  const focused = children.find((child) => child.contains(document.activeElement));
  for (const child of [...parent.children]) if (!children.includes(child)) child.remove();
  children.forEach((child, index) => {
    if (child === focused) while (parent.children[index] !== child) parent.children[index].remove();
    else if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
}

/** Elements that are made once, and then used again for as long as each round asks for them. */
export class KeptElements {
  /** @type {Map<string, HTMLElement>} */
  #previous = new Map();
  /** @type {Map<string, HTMLElement>} */
  #current = new Map();

  nextRound() {
    [this.#previous, this.#current] = [this.#current, new Map()];
  }

  /**
   * @param {string} key
   * @param {() => HTMLElement} create
   */
  get(key, create) {
    const element = this.#previous.get(key) ?? create();
    this.#current.set(key, element);
    return element;
  }
}

/** @param {Element} element */
export function flash(element) {
  element.animate({ backgroundColor: ["#ffe08a", "transparent"] }, { duration: 1600, easing: "ease-in" });
}
