for (let step = 1; step <= 10; step++) {
  const limit = step * 1_000_000;
  let sum = 0n;
  for (let number = 1; number <= limit; number++) sum += BigInt(number);
  document.getElementById('sums').innerHTML += `<li>${limit}: ${sum}</li>`;
}
