// The tabs and the theme. A tab is mounted when it is first shown, and gets a `shown` event each later time.
import { get } from "./api.js";
import { mount as mountChains } from "./chains.js";
import { byId } from "./dom.js";
import { mount as mountFlow } from "./flow.js";

const tabs = [
  { name: "flow", mount: mountFlow, mounted: false },
  { name: "chains", mount: mountChains, mounted: false },
];

function showTab() {
  const chosen = tabs.find(({ name }) => location.hash === `#/${name}`) ?? tabs[0];
  for (const tab of tabs) {
    byId(tab.name).hidden = tab !== chosen;
    byId(`${tab.name}-tab`).ariaSelected = String(tab === chosen);
    byId(`${tab.name}-tab`).tabIndex = tab === chosen ? 0 : -1;
  }
  if (chosen.mounted) byId(chosen.name).dispatchEvent(new Event("shown"));
  else chosen.mount(byId(chosen.name));
  chosen.mounted = true;
}

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function showTheme() {
  const dark = localStorage.theme ? localStorage.theme === "dark" : systemIsDark.matches;
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  byId("theme").textContent = dark ? "Light" : "Dark";
  byId("theme").ariaLabel = dark ? "Light theme" : "Dark theme";
}

tabs.forEach(({ name }, index) => {
  const button = byId(`${name}-tab`);
  button.addEventListener("click", () => (location.hash = `/${name}`));
  button.addEventListener("keydown", ({ key }) => {
    const step = { ArrowLeft: tabs.length - 1, ArrowRight: 1 }[key];
    if (!step) return;
    const neighbour = byId(`${tabs[(index + step) % tabs.length].name}-tab`);
    neighbour.focus();
    neighbour.click();
  });
});
addEventListener("hashchange", showTab);

systemIsDark.addEventListener("change", showTheme);
byId("theme").addEventListener("click", () => {
  localStorage.theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  showTheme();
});
showTheme();
showTab();

const { name, root } = await get("api/project");
document.title = `${name} · runner`;
Object.assign(byId("project"), { textContent: name, title: root });
