// As much of a terminal as the switch's line editor uses: CR, LF, backspace and tab.
import { html } from "./dom.js";

const scrollback = 2000;

export class Screen {
  column = 0;

  /** @param {string[]} lines what is on it already */
  constructor(lines = []) {
    this.lines = [...lines, ""];
  }

  /** @param {string} text */
  write(text) {
    for (const character of text) {
      if (character === "\r") this.column = 0;
      else if (character === "\n") this.lines.push("");
      else if (character === "\b") this.column = Math.max(this.column - 1, 0);
      else if (character === "\t") this.column += 8 - (this.column % 8);
      else if (character >= " ") this.put(character);
    }
    this.lines = this.lines.slice(-scrollback);
  }

  /** @param {string} character */
  put(character) {
    this.line = this.line.padEnd(this.column).slice(0, this.column) + character + this.line.slice(this.column + 1);
    this.column++;
  }

  get line() { return this.lines[this.lines.length - 1]; }
  set line(text) { this.lines[this.lines.length - 1] = text; }

  /** @returns {(Node | string)[]} */
  render() {
    const line = this.line.padEnd(this.column + 1);
    const before = [...this.lines.slice(0, -1), line.slice(0, this.column)].join("\n");
    return [before, html("span", { class: "cursor" }, line[this.column]), line.slice(this.column + 1)];
  }
}
