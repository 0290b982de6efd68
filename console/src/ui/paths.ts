export const componentPath = (name: string) => `/live?${new URLSearchParams({ component: name })}`;
export const noticePath = (id: string) => `/live?notice=${id}`;
export const questionPath = (id: string) => `/live/questions/${id}`;
