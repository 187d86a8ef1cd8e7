// The program under test: prints how many primes there are up to a limit.
function isPrime(number) {
  for (let divisor = 2; divisor < number; divisor++) {
    if (number % divisor === 0) return false;
  }
  return true;
}

const limit = Number(process.argv[2]);
let count = 0;
for (let number = 2; number <= limit; number++) {
  if (isPrime(number)) count++;
}
console.log(count);
