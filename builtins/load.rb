def $LOAD_PATH.resolve_feature_path(feature) = Primitive.resolve_feature_path(feature)
