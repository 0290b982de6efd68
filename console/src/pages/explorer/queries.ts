import { graphql } from "@/generated";

graphql(`
  fragment MemoryLinks on Memory {
    id
    title
    expired
    author { name }
    components { name }
    confidence { successes { person { name } } }
    supersededBy { id title expired }
    supersedes { id title expired supersededBy { id } }
    buildsOn { id title expired }
  }
`);

graphql(`
  fragment LinkedMemories on MemoryConnection {
    nodes { ...MemoryLinks }
    pageInfo { hasNextPage endCursor }
    totalCount
  }
`);

export const NEWEST = graphql(`
  query ExploreNewestMemories($first: Int!, $after: String) {
    memories(first: $first, after: $after) { ...LinkedMemories }
  }
`);

export const ORG = graphql(`
  query ExploreOrg {
    org {
      teams(first: 100) { nodes { name } }
      people(first: 200) { nodes { name teams { name } } }
      components(first: 200) {
        nodes { name team { name } dependencies(first: 20) { nodes { name } } }
      }
    }
  }
`);

export const MEMORY = graphql(`
  query ExploreMemory($id: ID!, $after: String) {
    memory(id: $id) {
      ...MemoryLinks kind status solution reuseCount createdAt
      builtOnBy(first: 50, after: $after) { nodes { id title expired } pageInfo { hasNextPage endCursor } }
    }
  }
`);

export const REUSES = graphql(`
  query ExploreReuses($name: String!, $after: String) {
    org { person(name: $name) { confirmedMemories(first: 50, after: $after) { ...LinkedMemories } } }
  }
`);

export const PERSON = graphql(`
  query ExplorePerson($name: String!, $after: String) {
    org {
      person(name: $name) {
        name
        retiredAt
        teams { name }
        memories(first: 50, after: $after) { ...LinkedMemories }
      }
    }
  }
`);

export const COMPONENT = graphql(`
  query ExploreComponent($name: String!, $after: String) {
    org {
      component(name: $name) {
        name
        retiredAt
        team { name }
        dependencies(first: 500) { nodes { name } }
        dependents(first: 500) { nodes { name } }
        memories(first: 50, after: $after) { ...LinkedMemories }
      }
    }
  }
`);

export const TEAM = graphql(`
  query ExploreTeam($name: String!, $after: String) {
    org {
      team(name: $name) {
        name
        retiredAt
        people(first: 500) { nodes { name } }
        components(first: 500) { nodes { name } }
        memories(first: 50, after: $after) { ...LinkedMemories }
      }
    }
  }
`);
