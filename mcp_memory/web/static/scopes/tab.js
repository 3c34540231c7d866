export const scopesTab = { title: "Scopes", open: () => ({ show() {}, refresh() {} }) };
