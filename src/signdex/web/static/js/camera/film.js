// Filming the camera in the browser.

/** Ten minutes of this are 190 MB. */
const BITS_PER_SECOND = 2_500_000;

/** Calls `ontick(seconds)` while it films, and `onend(blob)` once it is finished or the camera stops. */
export function film(media, { ontick, onend }) {
  const recorder = new MediaRecorder(media, { videoBitsPerSecond: BITS_PER_SECOND });
  const began = performance.now();
  const ticking = setInterval(() => ontick((performance.now() - began) / 1000), 250);
  recorder.ondataavailable = ({ data }) => {
    clearInterval(ticking);
    onend(data);
  };
  recorder.start();
  return {
    finish() {
      clearInterval(ticking);
      recorder.stop();
    },
  };
}
