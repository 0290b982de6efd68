"""An org that uses the rig's provider, and its people's ways of signing in."""

import secrets

import httpx

from mycelium.adapters.client import ApiError
from tests.support.servers import eventually
from tests.support.sign_ins import headers_of


def _team(name, components, people):
    members = [{"name": each, "aliases": [f"{each.title()}@acme.example"]} for each in people]
    return {"name": name, "components": [{"name": each} for each in components], "people": members}


class SsoOrg:
    """`org.admin` has the recovery key. Ana, Ben and Cy have addresses at acme.example, and accounts."""

    @classmethod
    async def create(cls, rig, operator):
        org = cls()
        org.rig, org.slug = rig, f"org-{secrets.token_hex(4)}"
        teams = [_team("identity", ["auth"], ["ana", "ben"]), _team("payments", ["billing"], ["cy"])]
        org.admin = operator.with_key((await operator.create_org(org.slug, teams)).admin_key)
        org.application = await rig.register(org.slug)
        await org.admin.set_sso(**org.application)
        for name in ("ana", "ben", "cy"):
            await org.account(name)
        return org

    def subject(self, name):
        return f"{self.slug}|{name}"

    async def account(self, name, /, **claims):
        """Make or change an account at the provider."""
        claims = {"email": f"{name}@acme.example", "email_verified": True} | claims
        await self.rig.control(accounts={self.subject(name): claims})

    async def disable(self, name):
        await self.rig.control(accounts={self.subject(name): None})

    async def start(self, http):
        """Returns the address at the provider to which the browser is sent."""
        started = await http.get(f"/sso/{self.slug}/start", headers={"sec-fetch-site": "same-origin"})
        assert started.status_code == 303, started.text
        return httpx.URL(started.headers["location"])

    async def at_provider(self, http, url, name):
        """Sign in there, and return the address to which it sends the browser back."""
        while str(url).startswith(self.rig.issuer):
            at_form = "/interaction/" in str(url)
            reply = await (http.post(url, data={"account": self.subject(name)}) if at_form else http.get(url))
            assert reply.next_request or reply.is_redirect, reply.text
            url = reply.url.join(reply.headers["location"])
        for domain in {cookie.domain for cookie in http.cookies.jar} - {http.base_url.host}:
            http.cookies.clear(domain)  # The provider's session, so that someone else can sign in next.
        return url

    async def sign_in(self, name):
        """The callback's response."""
        async with self.rig.http() as http:
            return await http.get(await self.at_provider(http, await self.start(http), name))

    async def viewer(self, name):
        """Sign in as a browser does, and return the person's name, their role and their teams."""
        response = await self.sign_in(name)
        assert response.status_code == 200, response.text
        async with self.rig.http() as http:
            query = {"query": "{ viewer { role person { name teams { name } } } }"}
            viewer = (await http.post("/graphql", json=query, headers=headers_of(response))).json()["data"]["viewer"]
        return viewer["person"]["name"], viewer["role"], sorted(team["name"] for team in viewer["person"]["teams"])

    async def confirm(self, code, name):
        """Confirm a command's code, and return the last page."""
        async with self.rig.http() as http:
            form, headers = {"code": code, "answer": "yes"}, {"origin": self.rig.url}
            sent = await http.post(f"/sso/{self.slug}/confirm", data=form, headers=headers)
            return await http.get(await self.at_provider(http, sent.headers["location"], name))

    async def client(self, name, admin=False):
        """Log in as the command does, and return a client with the key."""
        async with self.rig.http() as http:
            pending = (await http.post(f"/sso/{self.slug}/login", json={"admin": admin})).json()
            page = await self.confirm(pending["code"], name)
            assert page.status_code == 200, page.text
            collected = await http.post(f"/sso/{self.slug}/login/key", json={"secret": pending["secret"]})
        return self.admin.with_key(collected.json()["key"])

    async def state(self, name):
        [account] = [each for each in (await self.admin.sso_accounts()).nodes if each.person.name == name]
        return account

    async def renewals(self, name, count=1):
        """Wait until the server has had this person confirmed `count` more times."""
        times = set()

        async def enough():
            times.add((await self.state(name)).confirmed_at)
            return len(times) > count

        await eventually(enough)


async def works(client):
    try:
        await client.viewer()
    except ApiError as error:
        if error.code != "UNAUTHENTICATED":
            raise
        return False
    return True


async def stops(client):
    async def stopped():
        return not await works(client)

    await eventually(stopped)
