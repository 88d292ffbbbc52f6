# What `cmake --install` adds to the programs, and the Debian package that `cpack` makes of it all.
set(packaging ${PROJECT_SOURCE_DIR}/scripts/packaging)
set(share ${CMAKE_INSTALL_DATADIR}/freshet)

# The demo finds its files relative to itself, so it works under any prefix.
file(RELATIVE_PATH SHARE_FROM_BIN ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/freshet)
configure_file(${packaging}/freshet-demo.in freshet-demo @ONLY)
install(PROGRAMS ${PROJECT_BINARY_DIR}/freshet-demo TYPE BIN)
install(DIRECTORY examples/marketplace scripts/localcluster DESTINATION ${share} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY clients/typescript/src/ DESTINATION ${share}/marketplace/client)
configure_file(${packaging}/freshet-embedder.in freshet-embedder @ONLY)
install(PROGRAMS ${PROJECT_BINARY_DIR}/freshet-embedder TYPE BIN)
install(DIRECTORY scripts/embedder DESTINATION ${share} USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

install(FILES ${packaging}/freshet.toml ${packaging}/environment DESTINATION ${share})
install(DIRECTORY ${packaging}/systemd/ DESTINATION lib/systemd/system)
install(FILES README.md CONTRIBUTING.md TYPE DOC)
# WordNet's licence asks for its notice in every copy, and the node holds some of its nouns.
install(FILES /usr/share/doc/wordnet-base/copyright TYPE DOC RENAME copyright-wordnet OPTIONAL)
install(DIRECTORY docs deploy TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Freshet project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "A feeder reads committed changes from PostgreSQL and publishes them to search
nodes, which answer over HTTP. A worker runs event consumers and periodic jobs.

Only freshet-demo and freshet-embedder need the recommended packages.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, tzdata, hunspell-da, hunspell-de-de, hunspell-nl, hunspell-no, hunspell-sv")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "hunspell-cs, hunspell-he, hunspell-pl, hunspell-uk")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "postgresql, python3-psycopg, python3-venv, libvips-tools, ca-certificates")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${packaging}/debian/postinst ${packaging}/debian/prerm ${packaging}/debian/postrm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
