// One side of a series of WebRTC calls. The two sides swap descriptions as files on a web server.
/* global settings */

const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
const post = (name, value) =>
  fetch(settings.board + name, { method: "PUT", body: JSON.stringify(value) });

async function until(probe) {
  for (let tries = 0; tries < 200; tries++) {
    const value = await probe();
    if (value) return value;
    await sleep(200);
  }
  throw new Error("the other side is silent");
}

const receive = (name) =>
  until(async () => {
    const reply = await fetch(settings.board + name, { cache: "no-store" });
    return reply.ok && reply.json();
  });

async function call({ video, relay }, number) {
  const peer = new RTCPeerConnection({
    iceServers: [{ urls: `turn:${settings.turn}`, username: "lab", credential: "lab" }],
    iceTransportPolicy: relay && settings.caller ? "relay" : "all",
    bundlePolicy: "max-bundle",
  });
  const media = await navigator.mediaDevices.getUserMedia({
    audio: true,
    video: video && { width: 320, height: 240 },
  });
  media.getTracks().forEach((track) => peer.addTrack(track, media));

  if (!settings.caller) await peer.setRemoteDescription(await receive(`offer${number}`));
  await peer.setLocalDescription();
  await sleep(800); // for the candidates
  await post(`${peer.localDescription.type}${number}`, peer.localDescription);
  if (settings.caller) await peer.setRemoteDescription(await receive(`answer${number}`));

  await until(() => peer.connectionState === "connected");
  await sleep(2000);
  peer.close();
}

(async () => {
  for (const [number, kind] of settings.calls.entries()) await call(kind, number);
  if (settings.caller) await post("done", true);
})();
