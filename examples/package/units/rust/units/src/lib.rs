sdfg::sdf_package!({ path: "../../sdf-package.yaml" });
