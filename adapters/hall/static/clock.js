// A hidden tab's own timers are slowed to one a minute. A worker's are not, so the bell still rings on time.
setInterval(() => postMessage(null), 700);
