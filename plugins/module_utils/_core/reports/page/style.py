"""The page's style sheet. It names only fonts that the reader's machine has."""

from __future__ import annotations

STYLE = r"""
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --line: #dcdfe5; --text: #1c2129; --faint: #576070; --accent: #2456c4;
  --bad: #b3211b; --bad-wash: #fdeceb; --warn: #855400; --warn-wash: #fdf2d7; --warn-bar: #e0a52b;
  --good: #17693a; --good-wash: #e3f5e9; --plain: #3f5273; --plain-wash: #e9edf5;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #12151a; --card: #1b1f27; --line: #333a46; --text: #e4e7ec; --faint: #a0a9b8; --accent: #86adff;
    --bad: #ff968e; --bad-wash: #431f1e; --warn: #f0c05a; --warn-wash: #3b2f12; --warn-bar: #f0c05a;
    --good: #74d69a; --good-wash: #163524; --plain: #b3c3e0; --plain-wash: #283143;
  }
}
.bad { --tone: var(--bad); --wash: var(--bad-wash); --sign: "\2715"; }
.warn { --tone: var(--warn); --wash: var(--warn-wash); --sign: "\25B2"; }
.good { --tone: var(--good); --wash: var(--good-wash); --sign: "\2713"; }
.plain { --tone: var(--plain); --wash: var(--plain-wash); --sign: "\25CF"; }

* { box-sizing: border-box; }
body {
  max-width: 76rem; margin: 0 auto; padding: 1.5rem; background: var(--page); color: var(--text);
  font: .875rem/1.45 system-ui, sans-serif; overflow-wrap: anywhere;
}
h1, h2, h3, p, ol, ul { margin: 0; padding: 0; }
h1 { font-size: 1.5rem; }
h2 { margin: 1.6rem 0 .5rem; font-size: 1.1rem; }
h3 { font-size: 1rem; }
b { font-weight: 600; }
code { font: .75rem/1.45 ui-monospace, monospace; }
footer { margin-top: 2rem; }
header { display: flex; flex-wrap: wrap; gap: .3rem 1rem; align-items: center; justify-content: space-between; }
.note { color: var(--faint); font-size: .8rem; }
span.note, .place { margin-left: .4rem; }
.place { color: var(--text); user-select: all; }
.verdict, .verdict .badge { font-size: 1rem; }
.verdict .badge { margin-right: .4rem; }
.badge {
  display: inline-block; padding: .05rem .5rem; border-radius: .3rem; background: var(--wash); color: var(--tone);
  font-size: .78rem; font-weight: 600;
}
.badge::before, .label::before { content: var(--sign); margin-right: .35em; color: var(--tone); }

nav { display: grid; grid-template-columns: repeat(auto-fit, minmax(9rem, 1fr)); gap: .6rem; margin-top: 1rem; }
nav a, table, article, .pool { border: 1px solid var(--line); border-radius: .5rem; background: var(--card); }
nav a { padding: .6rem .7rem; border-top: 3px solid var(--tone); color: inherit; text-decoration: none; }
nav a:hover { background: var(--wash); }
.label { font-size: .8rem; }
.figure { font-size: 1.35rem; font-weight: 600; }

table { width: 100%; border-spacing: 0; table-layout: fixed; }
th, td { padding: .4rem .75rem; text-align: left; vertical-align: baseline; }
th { color: var(--faint); font-size: .75rem; font-weight: 400; }
td { border-top: 1px solid var(--line); }
th:first-child { width: 9rem; }
th:nth-child(2) { width: 24%; }
.devices th:nth-child(3) { width: 18%; }
.field { padding-left: 1.2em; text-indent: -1.2em; white-space: pre-wrap; font: .75rem/1.5 ui-monospace, monospace; }
.field.bad, .field.good, .loss { color: var(--tone); }
details { margin-top: .4rem; }
details details > summary { margin-left: 1rem; }
summary { padding: .2rem 0; color: var(--accent); cursor: pointer; }
.counts { display: flex; flex-wrap: wrap; gap: .2rem 1.2rem; margin-bottom: .5rem; list-style: none; }

.cards {
  display: grid; grid-template-columns: repeat(auto-fit, minmax(min(21rem, 100%), 1fr)); gap: .6rem;
  margin-top: .5rem;
}
article { padding: .7rem .9rem; }
article p { margin: .5rem 0 .3rem; }
.refusal { color: var(--bad); }
.timeline li { display: grid; grid-template-columns: 2.9rem 1fr; align-items: baseline; }
.timeline li > div { position: relative; padding: .1rem 0 .1rem 1rem; border-left: 2px solid var(--line); }
.timeline li > div::before {
  content: ""; position: absolute; top: .4rem; left: -.4rem; box-sizing: border-box; width: .68rem; height: .68rem;
  border: 2px solid var(--faint); border-radius: 50%; background: var(--card);
}
.timeline .templated > div::before { border: .34rem solid var(--accent); }
.templated b { color: var(--accent); }
.priority { padding-right: .8rem; color: var(--faint); font-size: .8rem; text-align: right; }

.pool {
  display: flex; flex-wrap: wrap; gap: .5rem; justify-content: space-between; margin-bottom: .6rem;
  padding: .6rem .75rem;
}
.legend { display: flex; flex-wrap: wrap; gap: .3rem; }
svg { width: 100%; height: .7rem; border-radius: .2rem; }
rect { fill: var(--tone); stroke: var(--tone); stroke-width: 2px; vector-effect: non-scaling-stroke; }
rect.warn { --tone: var(--warn-bar); }

@media screen and (max-width: 44rem) {
  body { padding: .8rem; }
  table, tbody { display: block; }
  thead { display: none; }
  tr { display: flex; flex-wrap: wrap; gap: .15rem .6rem; align-items: baseline; padding: .5rem .7rem; }
  tr + tr { border-top: 1px solid var(--line); }
  td { padding: 0; border: 0; }
  td:nth-child(n+3) { flex-basis: 100%; }
  td:empty { display: none; }
  .place { display: block; margin: 0; }
}
@media print {
  :root { --page: #fff; font-size: 80%; }
  body { max-width: none; padding: 0; }
  tr, article, .pool, nav a { break-inside: avoid; }
  h2, h2 + p { break-after: avoid; }
  details:not([open]) > summary::after { content: " (folded, and not printed)"; }
}
"""
