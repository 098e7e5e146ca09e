# Programs from conda-forge. A target that needs one has `$(CONDA)/NAME/installed` as a prerequisite,
# names the packages in `CONDA_PACKAGES_NAME`, and finds the programs in `$(CONDA)/NAME/bin`.

CONDA = $(abspath $(BUILD))/conda

.PHONY: conda-check

# `installed` lists the packages, so that a change of version installs anew.
$(CONDA)/%/installed: conda-check
	@mkdir -p $(CONDA) && exec 9>$(CONDA)/lock && flock 9 || exit; \
	grep -sqxF "$(CONDA_PACKAGES_$*)" $@ && exit; \
	command -v micromamba >/dev/null || \
	    { echo "$* is installed from conda-forge, which needs micromamba on PATH." >&2; exit 1; }; \
	echo "Installing $(CONDA_PACKAGES_$*) from conda-forge into $(@D)" && rm -rf $(@D) && \
	micromamba create --quiet --yes --prefix $(@D) --override-channels --channel conda-forge \
	    $(patsubst %,"%",$(CONDA_PACKAGES_$*)) && \
	echo "$(CONDA_PACKAGES_$*)" >$@
