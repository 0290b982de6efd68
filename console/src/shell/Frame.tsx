import { signOut } from "@pages/sign-in.js";
import { Compass, LogOut, Menu, Moon, Sun } from "lucide-react";
import { type KeyboardEvent, Suspense, useLayoutEffect, useRef, useState } from "react";
import { Link, matchPath, Route, Routes, useLocation } from "react-router";
import { sent } from "@/api/request";
import { useViewer } from "@/api/viewer";
import { Tour } from "@/pages/home/Tour";
import { WaitingCount } from "@/pages/inbox/WaitingCount";
import { Button } from "@/ui/controls";
import { words } from "@/ui/format";
import { Page } from "@/ui/layout";
import { Badge, Person } from "@/ui/marks";
import { NewKey } from "@/ui/NewKey";
import { Empty, Loading } from "@/ui/states";
import { theme, toggleTheme } from "@/ui/theme";
import { Boundary } from "./Boundary";
import { Brand } from "./Brand";
import { Pulse } from "./Pulse";
import { Removed } from "./Removed";
import { ROUTES } from "./routes";
import { ShowQuery } from "./ShowQuery";

export function Frame() {
  const viewer = useViewer();
  const { pathname } = useLocation();
  const [, section = "", item = ""] = pathname.split("/");
  const route = ROUTES.find(({ path }) => matchPath(path, pathname));
  const currentLink = route?.under ?? `/${section}`;
  const [menu, setMenu] = useState(false);
  const main = useRef<HTMLElement>(null);
  const dark = theme.use() === "dark";

  useLayoutEffect(() => {
    sent.set([]);
    setMenu(false);
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [section, section === "memories" || section === "rooms" ? item : ""]);

  // The title names only the kind of page, because the browser's history keeps titles after a sign-out.
  useLayoutEffect(() => {
    document.title = `${route?.link?.text ?? route?.title ?? "Not found"} · Mycelium`;
    return () => {
      document.title = "Mycelium";
    };
  }, [route]);

  const closeMenuOnEscape = ({ key, currentTarget }: KeyboardEvent) => {
    if (key !== "Escape" || !menu) return;
    setMenu(false);
    currentTarget.querySelector<HTMLElement>("[aria-expanded]")?.focus();
  };
  // A link to the page that is already open closes the menu too, which would hide the focus.
  const enterPage = () => {
    setMenu(false);
    main.current?.focus({ preventScroll: true });
  };

  return (
    <div className="frame">
      {/* biome-ignore lint/a11y/noStaticElementInteractions: Escape is a shortcut for the menu's button. */}
      <header className="side" data-open={menu} onKeyDown={closeMenuOnEscape}>
        <div className="row spread">
          <Brand />
          <span className="narrow-only">
            <Button look="quiet" aria-expanded={menu} onClick={() => setMenu(!menu)}>
              <span className="visually-hidden">Menu</span> {!menu && <WaitingCount />} <Menu />
            </Button>
          </span>
        </div>
        <nav aria-label="Pages">
          {ROUTES.map(
            ({ link }) =>
              link &&
              (viewer.isDemo || !link.demoOnly) && (
                <Link
                  key={link.to}
                  to={link.to}
                  aria-current={link.to === currentLink ? "page" : undefined}
                  onClick={enterPage}
                >
                  <link.Icon /> {link.text} {link.to === "/inbox" && <WaitingCount />}
                </Link>
              ),
          )}
        </nav>
        <div className="account">
          <div className="row">
            <Person name={viewer.name} /> <Badge>{words(viewer.role)}</Badge>
          </div>
          <div className="row spread">
            <Button look="quiet" small onClick={signOut}>
              <LogOut /> Sign out
            </Button>
            <Button
              look="quiet"
              small
              aria-label={dark ? "Use the light theme" : "Use the dark theme"}
              onClick={toggleTheme}
            >
              {dark ? <Sun /> : <Moon />}
            </Button>
          </div>
        </div>
      </header>
      <main ref={main} tabIndex={-1}>
        <div className="bar row spread">
          <div className="row">
            <strong>{viewer.org}</strong>
            {viewer.isDemo && <Badge>Fictional company</Badge>}
            <Pulse />
          </div>
          <ShowQuery />
        </div>
        <Removed />
        <NewKey />
        {viewer.isDemo && <Tour />}
        <Boundary key={section}>
          <Suspense fallback={<Loading />}>
            <Routes>
              {ROUTES.map(({ path, Page }) => (
                <Route key={path} path={path} element={<Page />} />
              ))}
              <Route path="*" element={<NotFound />} />
            </Routes>
          </Suspense>
        </Boundary>
      </main>
    </div>
  );
}

function NotFound() {
  return (
    <Page title="Not found">
      <Empty icon={Compass} title="There is no such page">
        <Link to="/">Go to the overview</Link>
      </Empty>
    </Page>
  );
}
