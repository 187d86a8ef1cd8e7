// A single-file canvas game and its in-browser tests.

export const game = ({ context = "getContext('2d')", bounce = '-ball.dx' } = {}) => `<!doctype html>
<title>Bounce</title>
<body style="margin: 0; background: #111"><canvas width="640" height="400" style="max-width: 100%"></canvas>
<script>
const pen = document.querySelector('canvas').${context};
const ball = { x: 320, dx: 4 };
function move(ball) {
  const dx = ball.x >= 620 || ball.x <= 20 ? ${bounce} : ball.dx;
  return { x: ball.x + dx, dx };
}
function draw() {
  Object.assign(ball, move(ball));
  pen.fillStyle = 'navy';
  pen.fillRect(0, 0, 640, 400);
  pen.fillStyle = 'gold';
  pen.beginPath();
  pen.arc(ball.x, 200, 20, 0, 7);
  pen.fill();
  requestAnimationFrame(draw);
}
draw();
</script>`;

export const TEST_PAGE = `<!doctype html>
<iframe src="index.html"></iframe>
<script>
onload = () => {
  const { move } = frames[0];
  const { dx } = move({ x: 620, dx: 4 });
  window.testResults = [
    { name: 'the ball moves', passed: move({ x: 100, dx: 4 }).x === 104 },
    { name: 'the ball bounces', passed: dx === -4, error: 'dx is ' + dx },
  ];
};
</script>`;
