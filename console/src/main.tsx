import "@fontsource-variable/inter/wght.css";
import "@/styles/tokens.css";
import "@/styles/base.css";
import "@/styles/parts.css";
import "@pages/dialog.css";
import { watch } from "@pages/watch.js";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { HashRouter } from "react-router";
import { queries } from "@/api/hooks";
import { App } from "@/shell/App";
import { keepFocusOnPage } from "@/shell/focus";

watch();
keepFocusOnPage();

// Routes live in the fragment, so that a search's text stays out of the server's and the proxies' logs.
createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queries}>
      <HashRouter>
        <App />
      </HashRouter>
    </QueryClientProvider>
  </StrictMode>,
);
