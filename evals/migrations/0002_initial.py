import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('evals', '0001_initial'),
        ('runs', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name='evaluation',
            name='run',
            field=models.ForeignKey(db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='runs.run'),
        ),
        migrations.AddField(
            model_name='case',
            name='evaluation',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='cases', to='evals.evaluation'),
        ),
        migrations.AddField(
            model_name='golden',
            name='approved_by',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='golden',
            name='dataset',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='goldens', to='runs.dataset'),
        ),
        migrations.AddField(
            model_name='golden',
            name='run',
            field=models.ForeignKey(db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='runs.run'),
        ),
        migrations.AddField(
            model_name='evaluation',
            name='golden',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='evaluations', to='evals.golden'),
        ),
        migrations.AddField(
            model_name='label',
            name='corrected_by',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='label',
            name='golden',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='labels', to='evals.golden'),
        ),
        migrations.AddField(
            model_name='suite',
            name='baseline',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='evals.evaluation'),
        ),
        migrations.AddField(
            model_name='suite',
            name='dataset',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='suites', to='runs.dataset'),
        ),
        migrations.AddField(
            model_name='suite',
            name='owner',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='suites', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='suite',
            name='project',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='suites', to='runs.project'),
        ),
        migrations.AddField(
            model_name='golden',
            name='suite',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='goldens', to='evals.suite'),
        ),
        migrations.AddField(
            model_name='evaluation',
            name='suite',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='evaluations', to='evals.suite'),
        ),
        migrations.AddField(
            model_name='suitesource',
            name='suite',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='sources', to='evals.suite'),
        ),
        migrations.AddIndex(
            model_name='case',
            index=models.Index(fields=['evaluation', 'cause', 'place'], name='case_causes'),
        ),
        migrations.AddConstraint(
            model_name='case',
            constraint=models.UniqueConstraint(fields=('evaluation', 'place'), name='one_case_per_place'),
        ),
        migrations.AddIndex(
            model_name='label',
            index=models.Index(fields=['golden', 'place'], name='label_order'),
        ),
        migrations.AddConstraint(
            model_name='label',
            constraint=models.UniqueConstraint(fields=('golden', 'item_id'), name='one_label_per_item'),
        ),
        migrations.AddConstraint(
            model_name='golden',
            constraint=models.UniqueConstraint(fields=('suite', 'version'), name='one_golden_per_version'),
        ),
        migrations.AddConstraint(
            model_name='suitesource',
            constraint=models.UniqueConstraint(fields=('suite', 'source'), name='one_row_per_suite_source'),
        ),
    ]
