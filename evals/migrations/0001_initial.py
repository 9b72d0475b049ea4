import django.db.models.deletion
import django.utils.timezone
import runs.models.fields
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Case',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('place', models.IntegerField(help_text='Misses come first, the most telling of them at the top.')),
                ('item_id', models.CharField(max_length=300)),
                ('cause', models.CharField(blank=True, max_length=10)),
                ('change', models.CharField(blank=True, max_length=10)),
                ('tries', runs.models.fields.JSONText(help_text='One Try for each repeat.')),
            ],
            options={
                'ordering': ['place'],
            },
        ),
        migrations.CreateModel(
            name='Golden',
            fields=[
                ('id', models.CharField(default=runs.models.fields.new_id, max_length=20, primary_key=True, serialize=False)),
                ('version', models.IntegerField()),
                ('source', models.TextField()),
                ('notes', runs.models.fields.JSONText(default=list)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('approved_at', models.DateTimeField(null=True)),
                ('items_digest', models.CharField(max_length=24)),
                ('schema', runs.models.fields.JSONText()),
                ('compared', runs.models.fields.JSONText(help_text='The fields that an evaluation is scored on.')),
                ('sort', runs.models.fields.JSONText(help_text='The reduce that ranked the labels. Empty if they have no ranking.')),
                ('order', runs.models.fields.JSONText(default=dict, help_text="That reduce's order of values.")),
                ('digest', models.CharField(blank=True, help_text='Of the labels. Once set, they cannot change.', max_length=24)),
                ('cost', models.BigIntegerField(null=True)),
                ('seconds', models.FloatField(null=True)),
                ('accuracy', models.FloatField(help_text="The share of the pass's values that review left standing.", null=True)),
            ],
            options={
                'ordering': ['-version'],
            },
        ),
        migrations.CreateModel(
            name='Label',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('item_id', models.CharField(max_length=300)),
                ('fields', runs.models.fields.JSONText(help_text='Empty while the item has no label.', null=True)),
                ('origin', models.CharField(choices=[('sequential', 'Sequential'), ('imported', 'Imported'), ('run', 'Run'), ('corrected', 'Corrected')], max_length=12)),
                ('original', runs.models.fields.JSONText(help_text='What a correction replaced.', null=True)),
                ('child_id', models.CharField(blank=True, help_text='The run that gave the label.', max_length=120)),
                ('cost', models.BigIntegerField(default=0)),
                ('place', models.IntegerField()),
                ('tier', models.IntegerField(default=0)),
            ],
            options={
                'ordering': ['place'],
            },
        ),
        migrations.CreateModel(
            name='Suite',
            fields=[
                ('id', models.CharField(default=runs.models.fields.new_id, max_length=20, primary_key=True, serialize=False)),
                ('name', models.CharField(max_length=100)),
                ('from_file', models.BooleanField(default=False, help_text='Loading a suite file of this name updates it.')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('items_digest', models.CharField(max_length=24)),
                ('spec', runs.models.fields.JSONText(help_text='A launch spec, without its items or question.')),
                ('recipe_name', models.CharField(blank=True, max_length=100)),
                ('top', models.IntegerField()),
                ('repeats', models.IntegerField()),
                ('min_top_overlap', models.FloatField(null=True)),
                ('max_cost', models.BigIntegerField(null=True)),
            ],
            options={
                'ordering': ['name', 'created_at'],
            },
        ),
        migrations.CreateModel(
            name='SuiteSource',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(max_length=240)),
            ],
        ),
        migrations.CreateModel(
            name='Evaluation',
            fields=[
                ('id', models.CharField(max_length=40, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('variant', models.CharField(blank=True, help_text="Empty for the suite's own spec.", max_length=100)),
                ('is_comparison', models.BooleanField(default=False, help_text='It scored earlier work, and stays out of history.')),
                ('setup', runs.models.fields.JSONText(help_text='What was evaluated, as named texts that can be compared.')),
                ('recipe_name', models.CharField(blank=True, db_index=True, max_length=100)),
                ('recipe_digest', models.CharField(blank=True, db_index=True, max_length=24)),
                ('verdict', models.CharField(blank=True, max_length=12)),
                ('summary', models.TextField(blank=True)),
                ('accuracy', models.FloatField(help_text='The mean over the fields.', null=True)),
                ('top_overlap', models.FloatField(null=True)),
                ('deterministic', models.BooleanField(default=False)),
                ('misplaced', models.IntegerField(default=0)),
                ('pass_cost', models.BigIntegerField(default=0)),
                ('pass_seconds', models.FloatField(default=0)),
                ('cost', models.BigIntegerField(default=0)),
                ('findings', runs.models.fields.JSONText(null=True)),
                ('review', models.CharField(blank=True, choices=[('accepted', 'accepted'), ('dismissed', 'dismissed')], max_length=12)),
                ('note', models.TextField(blank=True)),
                ('baseline', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='evals.evaluation')),
                ('reviewed_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['-created_at', 'id'],
            },
        ),
    ]
