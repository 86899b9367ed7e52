import './without-eval';
import './styles/index.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { HashRouter } from 'react-router';
import { cache } from './gate/client';
import { App } from './shell/app';
import { arrive } from './shell/arrival';
import { applyTheme, savedTheme } from './shell/theme';

const root = document.getElementById('root');
if (!root) throw new Error('The page has no #root');

applyTheme(savedTheme());
const signInError = await arrive();

createRoot(root).render(
  <StrictMode>
    <QueryClientProvider client={cache}>
      {/* A transition would let a quick second key press act on the page before. */}
      <HashRouter useTransitions={false}>
        <App signInError={signInError} />
      </HashRouter>
    </QueryClientProvider>
  </StrictMode>,
);
