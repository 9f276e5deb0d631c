// Starts the page. Events change the state, and the whole page is drawn from that.
import { render } from 'preact';
import { SECOND } from '../../../model/time.ts';
import { followAddress } from './address.ts';
import { callUser } from './calling.ts';
import { checkConnection, keepConnected } from './connection.ts';
import { watchHands } from './hands.ts';
import { askAgain, onChange } from './state.ts';
import { App } from './views/app.tsx';

const root = document.getElementById('app') ?? document.body;

onChange(() => {
  render(<App />, root);
  callUser();
});
followAddress();
watchHands();
void keepConnected();

// Ages and cards move on with the clock.
setInterval(checkConnection, SECOND);
document.addEventListener('visibilitychange', () => {
  askAgain();
  checkConnection();
});
