// What this browser can do, told to the style sheet before the first paint so that nothing jumps.
document.documentElement.classList.toggle("can-ring", window.Notification?.permission === "default");
document.documentElement.classList.toggle("offers-passkey", "PublicKeyCredential" in window && !localStorage.later);
// The Hall has no service worker. One that an earlier server on this port left behind would see every request.
navigator.serviceWorker?.getRegistrations().then((all) => all.forEach((each) => each.unregister()));
