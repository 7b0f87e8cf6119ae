// Does to a report what its reader does.
let page, frame;
const say = (...words) => document.querySelector("pre").append(words.join(" ") + "\n");
const all = (selector) => [...page.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((e) => e.textContent.trim().replace(/\s+/g, " "));
const box = (selector) => all(selector)[0].getBoundingClientRect();
const pause = () => new Promise((done) => setTimeout(done, 500));
const click = (selector, text = "") => all(selector).find((e) => e.textContent.includes(text))
  .dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
const press = (key) => page.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));

async function type(words) {
  all("input")[0].value = words;
  all("input")[0].dispatchEvent(new Event("input"));
  await pause();
}

async function visit(address, style = "width: 1400px") {
  frame?.remove();
  frame = Object.assign(document.createElement("iframe"), { src: address, style: "height: 900px;" + style });
  await new Promise((done) => {
    document.body.append(Object.assign(frame, { onload: done }));
    frame.getBoundingClientRect(); // Until it is laid out, a frame has no width.
  });
  page = frame.contentDocument;
  frame.contentWindow.onerror = (message) => say("error:", message);
}

onload = () => read().catch((error) => say("error:", error.stack));
