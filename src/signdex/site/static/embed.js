// Puts the site into another page, in the place of this script:
//
//   <script src="https://example.org/signs/embed.js"></script>
//
// When a sign is chosen, the frame sends the event "signdex:choose" up through the page, with the
// sign as its detail. With the attribute data-links, the visitor is then taken to the sign's own entry.

{
  const script = document.currentScript;
  const site = new URL("index.html", script.src);
  const frame = Object.assign(document.createElement("iframe"), { src: site, allow: "camera", title: script.title || "Look up a sign" });
  frame.className = "signdex";
  frame.style.cssText = `width: 100%; height: ${script.dataset.height ?? "720px"}; border: 0`;
  addEventListener("message", ({ source, origin, data }) => {
    if (source !== frame.contentWindow || origin !== site.origin || data?.type !== "signdex:choose") return;
    const goesOn = frame.dispatchEvent(new CustomEvent(data.type, { detail: data.sign, bubbles: true, cancelable: true }));
    if (goesOn && "links" in script.dataset && data.sign.links.length) location.assign(data.sign.links[0]);
  });
  script.after(frame);
}
