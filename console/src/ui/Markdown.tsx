import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";

const heading: Components["h1"] = ({ children }) => <p className="markdown-heading">{children}</p>;

const COMPONENTS: Components = {
  // The text's headings are not the page's, so they stay out of its outline.
  ...Object.fromEntries(["h1", "h2", "h3", "h4", "h5", "h6"].map((tag) => [tag, heading])),
  // Loading an image would tell its host who reads the text.
  img: ({ alt }) => alt,
  input: ({ checked }) => (
    <span role="img" aria-label={checked ? "Done" : "To do"}>
      {checked ? "☑" : "☐"}
    </span>
  ),
  a: ({ href, children }) => (
    <a href={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  ),
};

/** Renders Markdown. HTML in it is shown as text. */
export function Markdown({ children }: { children: string }) {
  return (
    <div className="markdown stack tight">
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
        {children}
      </ReactMarkdown>
    </div>
  );
}
