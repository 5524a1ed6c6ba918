// A link's key is in the fragment, which only the browser sees. Move it to the form, and out of the history.
function takeKey() {
  const link = new URLSearchParams(location.hash.slice(1));
  if (!link.has("key")) return;
  history.replaceState(null, "", location.pathname + location.search);
  const form = document.getElementById("sign-in");
  document.getElementById("key").replaceChildren();
  form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "key", value: link.get("key") }));
  if (link.has("name")) {
    form.elements.name.value = link.get("name");
    form.submit();
  }
}
addEventListener("pageshow", takeKey);
addEventListener("hashchange", takeKey);
