// A link that was meant to sign in to the console signs in to GraphiQL instead.
document.getElementById("graphiql-link").hash = location.hash;
