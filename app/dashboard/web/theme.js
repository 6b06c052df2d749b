// Light or dark: as the system has it, until the user chooses.
const system = matchMedia("(prefers-color-scheme: dark)");
const button = document.getElementById("theme");

const isDark = () => (localStorage.getItem("theme") ?? (system.matches ? "dark" : "light")) === "dark";

function apply() {
  document.documentElement.dataset.theme = isDark() ? "dark" : "light";
  button.textContent = isDark() ? "Light theme" : "Dark theme";
}

button.addEventListener("click", () => {
  localStorage.setItem("theme", isDark() ? "light" : "dark");
  apply();
});
system.addEventListener("change", apply);
apply();
