drop table if exists freshet_search.member, freshet_search.fold, freshet_search.base, freshet_search.log,
  freshet_search.mark, freshet_search.generation, freshet_search.lease, freshet_search.cluster;
